"""How far a gesture may be from its templates, worked out without having seen any other motion."""

from handwave.kernels.describe import log2_q4, roughness
from handwave.oneshot.features import Features
from handwave.table import DTW, Profile, Table, exp2_q4
from handwave.viper import const

# A limit is a product of powers. All in Q4, and near the fit of `python -m benchmarks.limits`.
_BASE_LOG = const(154)
_GYRO_LOG = const(8)  # 2 less than the fit, since a stream also offers every part of a motion
_ROUGHNESS_POWER = const(9)
_SPREAD_POWER = const(5)  # without a gyroscope
_GYRO_SPREAD_POWER = const(7)

# A shake has more strokes than 16 frames can follow, so its takes lie far apart, and nothing else
# comes near. Few recordings have one, so this is not fitted, but set to accept theirs.
_SHAKE_FROM_LOG = const(8)  # half as rough again as usual
_SHAKE_POWER = const(20)
_EUCLIDEAN_LOG = const(3)  # with no stretching in time, every distance is an eighth longer
_USUAL_ROUGHNESS = const(256)
_MOST_SPREAD_LOG = const(24)  # takes that scatter more are no gesture, and must not fire on all
_ONE_GRIP_Q6 = const(48)  # the cosine of 41°: grips that differ by more are different ways to hold


def terms(table: Table, rough: int, spread: int) -> tuple[int, int]:
    """How much rougher and how much more varied than usual a gesture is, as log2 in Q4.

    A spread below the usual does not count: takes of one sitting are more alike than later ones.
    """
    rough = max(1, rough)
    usual = rough * (9 if table.has_gyro else 6) // 4  # few of one person's gestures have more
    wider = log2_q4(max(spread, usual)) - log2_q4(usual)
    return log2_q4(rough) - log2_q4(_USUAL_ROUGHNESS), min(wider, _MOST_SPREAD_LOG)


def limit_for(table: Table, rough: int, spread: int = 0) -> int:
    """A gesture's limit, from its roughness and the usual distance between its takes.

    An intricate shape varies more from take to take, and is less often met by chance.
    """
    rougher, wider = terms(table, rough, spread)
    shaken = _SHAKE_POWER * max(0, rougher - _SHAKE_FROM_LOG)
    wider *= _GYRO_SPREAD_POWER if table.has_gyro else _SPREAD_POWER
    log = _BASE_LOG + (_ROUGHNESS_POWER * rougher + wider + shaken + 8 >> 4)
    log += _GYRO_LOG * table.has_gyro
    return exp2_q4(log if table.metric == DTW else log + _EUCLIDEAN_LOG)


def mean_roughness(takes: "list[Features]") -> int:
    return sum(roughness(0, take.words) for take in takes) // len(takes)


def profile_of(takes: "list[Features]", table: Table, known: "Profile | None" = None) -> Profile:
    """How a gesture is done, from some described takes. It also covers a `known` profile."""
    profile, count = Profile(), len(takes)
    profile.faint_log_q4 = sorted(t.accel_log_q4 + t.length_log_q4 for t in takes)[count // 4]
    profile.size_log_q4 = sorted(take.size_log_q4 for take in takes)[count // 2]
    profile.roughness = mean_roughness(takes)
    profile.shortest_samples = min(take.length for take in takes)
    profile.longest_samples = max(take.length for take in takes)
    x, y, z = [sum(take.up_q12[axis] for take in takes) // count >> 6 for axis in range(3)]
    one_grip = table.has_gravity > 0 and x * x + y * y + z * z >= _ONE_GRIP_Q6 * _ONE_GRIP_Q6
    if known:
        profile.faint_log_q4 = min(profile.faint_log_q4, known.faint_log_q4)
        profile.roughness = min(profile.roughness, known.roughness)
        profile.size_log_q4 = known.size_log_q4  # a program may rely on the strengths that it gets
        profile.shortest_samples = min(profile.shortest_samples, known.shortest_samples)
        profile.longest_samples = max(profile.longest_samples, known.longest_samples)
        one_grip &= x * known.up_x_q6 + y * known.up_y_q6 + z * known.up_z_q6 > _ONE_GRIP_Q6 << 6
    if one_grip:
        profile.up_x_q6, profile.up_y_q6, profile.up_z_q6 = x, y, z
    return profile
