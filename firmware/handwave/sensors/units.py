"""Notices when another sensor's samples are in the wrong unit."""

from handwave.viper import const

_G = const(2048)
_JUDGED = const(100)  # samples, 2 s: no hand lets a device fall or spins it evenly for so long
_LIGHTEST = const(_G // 4)  # g and m/s² give a hundredth of 1 g or less
_HEAVIEST = const(_G * 3 // 2)  # on one axis; raw counts give 2 g or more
_SHAKEN = const(_G)
_LEAST_TURN = const(66)  # 4 °/s, the spread of ±2000 °/s when taken for thousandths
# After a complaint it takes more to be believed, since a wrong unit may fit in some grip or motion.
_SURE_TURN = const(1230)  # 75 °/s, more than the spread of ±2000 °/s in radians
_SURE_WEIGHT = const(_G // 4)  # how far from 1 g it may be, and how much it may move, at rest


class UnitCheck:
    """Doubts each unit until the samples have once fitted it. The units' names are for messages."""

    def __init__(self, has_gyro: bool, accel_unit: str, gyro_unit: str) -> None:
        self._accel_unit, self._gyro_unit = accel_unit, gyro_unit
        self._weighs_right, self._turns_right = False, not has_gyro
        self._lowest, self._highest = [0] * 6, [0] * 6
        self._seen = 0
        self.is_due = False  # whether it has seen enough for `judge`
        self._complaint: str | None = None

    def see(self, sample: "list[int]") -> None:
        """Take in a sample's six counts."""
        if self.is_due or (self._weighs_right and self._turns_right):
            return
        for axis in range(6):
            if not self._seen or sample[axis] < self._lowest[axis]:
                self._lowest[axis] = sample[axis]
            if not self._seen or sample[axis] > self._highest[axis]:
                self._highest[axis] = sample[axis]
        self._seen += 1
        self.is_due = self._seen == _JUDGED

    def judge(self) -> "str | None":
        """What is wrong with the units, by the samples so far. It prints a new complaint."""
        lowest, highest = self._lowest, self._highest
        weight = steady = shake = turn = square = 0
        for axis in range(3):
            weight = max(max(weight, highest[axis]), -lowest[axis])
            steady = max(max(steady, lowest[axis]), -highest[axis])
            shake = max(shake, highest[axis] - lowest[axis])
            turn = max(turn, highest[3 + axis] - lowest[3 + axis])
            square += (highest[axis] >> 1) ** 2  # halved, to stay a small integer
        self._seen, self.is_due = 0, False
        if self._complaint:
            one_g = (_G - _SURE_WEIGHT) ** 2 >> 2 < square < (_G + _SURE_WEIGHT) ** 2 >> 2
            self._weighs_right |= one_g and shake < _SURE_WEIGHT
        else:
            self._weighs_right |= _LIGHTEST <= weight <= _HEAVIEST
        self._turns_right |= turn > (_SURE_TURN if self._complaint else _LEAST_TURN)

        if self._weighs_right and self._turns_right:
            self._complaint = None
        elif self._weighs_right:
            if shake > _SHAKEN and turn <= _LEAST_TURN:
                self._complain(f"moves but hardly turns. Give rates of turn in {self._gyro_unit}.")
        elif weight < _LIGHTEST or steady > _HEAVIEST:
            self._complain(
                f"reads far {'less' if weight < _LIGHTEST else 'more'} than 1 g at rest. "
                + f"Give acceleration in {self._accel_unit}, with gravity."
            )
        return self._complaint

    def _complain(self, how: str) -> None:
        if (complaint := f"The sensor {how}") != self._complaint:
            print(complaint)
        self._complaint = complaint
