"""What a few takes say about a table: its settings, and a gesture's templates and limit."""

from array import array

from handwave.errors import HandwaveError
from handwave.kernels.search import FAR, INDEX_BITS, INDEX_MASK
from handwave.oneshot.features import MIN_MOTION, ONE_G, Features
from handwave.oneshot.limits import limit_for, mean_roughness, profile_of
from handwave.table import BACKGROUND, FRAMES, MAX_K, MAX_SAMPLES, WORDS, Table, Templates
from handwave.table.editing import extended, settings_of
from handwave.table.search import Search
from handwave.teach import SHIFTS
from handwave.viper import const

_TILT_GAIN = const(3)  # one gesture cannot show how much tilt will matter among the later ones
LEAST_GRAVITY = ONE_G // 2  # takes with a smaller mean acceleration had gravity removed
_START_SHARE = const(5)  # of the usual peak: a gesture at half the pace has a quarter of it
_STOP_SHARE = const(100)
_SLOWEST_Q4 = const(40)  # times the usual length; a second more is for the way from and to rest
_KNOWN_REACH_Q4 = const(24)  # of its limit, as people add takes when a gesture gets refused
_CONFUSED_Q4 = const(20)  # a rival within this much of the nearest fellow take's distance


def _median(values: "list[int]") -> int:
    return sorted(values)[len(values) // 2]


def fit_features(takes: "list[Features]", table: Table) -> None:
    """Set how a table without templates describes gestures, from the takes of its first."""
    table.has_gravity = int(_median([take.gravity for take in takes]) > LEAST_GRAVITY)
    table.aligned = table.has_gravity
    table.tilt_gain = _TILT_GAIN * table.has_gravity
    if table.aligned:  # any take's is as good a reference as their mean, and has the right length
        up = [max(-4096, min(4096, part)) for part in takes[-1].up_q12]
        table.up_x_q12, table.up_y_q12, table.up_z_q12 = up
    for take in takes:
        take.describe(table)
    table.accel_log_q4 = _median([take.accel_log_q4 for take in takes])
    table.gyro_log_q4 = _median([take.gyro_log_q4 for take in takes])
    table.length_log_q4 = _median([take.length_log_q4 for take in takes])
    for take in takes:
        take.describe_traits(table)


def alike(
    takes: "list[Features]", table: Table, search: "type[Search]", slack_q3: int
) -> "list[Features]":
    """The most takes that one of them would accept, with its limit widened by `slack_q3`."""
    finder = search(_packed(takes), table.metric, len(takes))
    most: list[Features] = []
    for take in takes:
        finder.find(take.words)
        limit = limit_for(table, mean_roughness([take])) * (8 + slack_q3) >> 3
        near = [match for match in finder.top if match >> INDEX_BITS <= limit]
        if len(near) >= len(most):
            most = [takes[match & INDEX_MASK] for match in near]
    return most


def learned(
    table: Table,
    draft: Table,
    label: str,
    takes: "list[Features]",
    search: "type[Search]",
) -> Table:
    """`table` with `takes` of `label`, which were described for the settings of `draft`."""
    templates = [take.words for take in takes]
    if label == BACKGROUND:
        return extended(table, table, label, 0, templates)
    settings = settings_of(draft)
    peak, length = _median([t.peak for t in takes]), _median([t.length for t in takes])
    fit_reach(settings, peak, length)
    if table.one_shot:
        _check_takes(table, label, takes, search)
        widen_reach(settings, table)
    limit = limit_for(settings, mean_roughness(takes))
    templates += [mean_template(templates, shift) for shift in SHIFTS]
    more = extended(table, settings, label, limit, templates)
    more.profiles[label] = profile_of(takes, more, table.profiles.get(label))
    for profile in more.profiles.values():  # any of them may be how the new takes begin
        profile.lull_samples = profile.longer_samples = MAX_SAMPLES
    return more


def fit_reach(table: Table, peak: int, length: int) -> None:
    """Let the board find gestures of this usual peak and length, also when gentle or slow."""
    set_levels(table, peak)
    table.longest_samples = min(MAX_SAMPLES, (length * _SLOWEST_Q4 + 8 >> 4) + table.rate_hz)


def set_levels(table: Table, peak: int) -> None:
    """Set the motion at which a gesture of this usual peak starts and stops."""
    table.start_level = max(MIN_MOTION, (peak + _START_SHARE // 2) // _START_SHARE)
    table.stop_level = max(2, (peak + _STOP_SHARE // 2) // _STOP_SHARE)


def widen_reach(settings: Table, table: Table) -> None:
    """Widen `settings` until they find every gesture that those of `table` find."""
    settings.start_level = min(settings.start_level, table.start_level)
    settings.stop_level = min(settings.stop_level, table.stop_level)
    settings.longest_samples = max(settings.longest_samples, table.longest_samples)


def _check_takes(table: Table, label: str, takes: "list[Features]", search: "type[Search]") -> None:
    """Refuse takes that are unlike their known `label`, or too like one other gesture."""
    finder = search(table.one_shot, table.metric, MAX_K)
    fellows = search(_packed(takes), table.metric, len(takes) + 1)
    named, confused = [], []
    for take in takes:
        finder.find(take.words)
        fellows.find(take.words)
        distance = finder.top[0] >> INDEX_BITS
        fellow = fellows.top[1] >> INDEX_BITS  # the first is the take itself
        owner = table.one_shot.owners[finder.top[0] & INDEX_MASK]
        if distance <= table.limits[owner] * _KNOWN_REACH_Q4 >> 4:
            named.append(table.labels[owner])
        if distance < fellow * _CONFUSED_Q4 >> 4 and fellow < FAR:
            confused.append(table.labels[owner])
    if label in table.labels:
        if 2 * named.count(label) <= len(takes):
            raise HandwaveError(
                f"Those takes are not like the “{label}” that the table knows, so it is unchanged. "
                + "Do it as it was taught, or forget it first."
            )
    elif 2 * len(confused) > len(takes) and min(confused) == max(confused):
        raise HandwaveError(
            f"“{label}” is too like “{confused[0]}” to be told from it. "
            + "Show another motion, or forget that gesture first."
        )


def mean_template(takes: "list[array[int]]", shift: int) -> "array[int]":
    """The mean of the takes as a template, caught `shift` frames late, as it often is."""
    words = array("I")
    for frame in range(WORDS):
        at = max(0, min(FRAMES - 1, frame + shift)) if frame < FRAMES else frame
        word = 0
        for bit in range(0, 30, 5):
            total = sum(take[at] >> bit & 31 for take in takes)
            word |= (total + len(takes) // 2) // len(takes) << bit
        words.append(word)
    return words


def _packed(takes: "list[Features]") -> Templates:
    templates = Templates()
    for take in takes:
        templates.words.extend(take.words)
        templates.owners.append(0)
    return templates
