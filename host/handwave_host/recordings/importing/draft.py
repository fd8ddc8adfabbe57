"""A recording on its way to takes, and the units that it is found to have."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from handwave_host.numeric import Floats
from handwave_host.recordings.gravity import gravity_in, is_about_1, unit_by_gravity
from handwave_host.recordings.importing import units
from handwave_host.recordings.importing.claims import Claims
from handwave_host.recordings.importing.sources import Source
from handwave_host.recordings.importing.trace import Series, Trace, excerpt
from handwave_host.take import Samples

DECIMALS = 6
"""Of converted times and samples: finer than any sensor, and still short in a file."""

Noting = Callable[[Source], AbstractContextManager[None]]
"""Notes an error that its block raises about a source, so that the import goes on with the next."""


@dataclass
class Draft:
    """A recording, and what is settled about it so far."""

    source: Source
    trace: Trace
    claims: Claims
    label_origin: str = ""
    """Such as "from the name"."""
    accel_unit: units.Unit | None = None
    gyro_unit: units.Unit | None = None

    @property
    def has_units(self) -> bool:
        return bool(self.accel_unit and (self.gyro_unit or "gyro" not in self.trace.sensors))

    @cached_property
    def accel(self) -> Series:
        """Enough of the accelerometer's readings to tell their unit."""
        whole = self.trace.sensors["accel"]
        return replace(whole, values=excerpt(whole.values))

    @cached_property
    def gyro(self) -> Series | None:
        whole = self.trace.sensors.get("gyro")
        return whole and replace(whole, values=excerpt(whole.values))

    @cached_property
    def gravity(self) -> float | None:
        return gravity_in(self.accel.values)

    @cached_property
    def gyro_peak(self) -> float:
        return units.peak(self.gyro.values) if self.gyro else 0

    def in_g(self, accel: Floats) -> Floats:
        """All zero while the unit is open."""
        return accel / (self.accel_unit.size if self.accel_unit else np.inf)

    def scaled(self, trace: Trace) -> Samples:
        """The samples of this trace, or of one in the same units, in g and °/s."""
        found = {"accel": self.accel_unit, "gyro": self.gyro_unit}
        sizes = {kind: unit.size for kind, unit in found.items() if unit}
        samples = np.empty((len(trace.lines), 3 * len(sizes)), np.float32)
        for (kind, size), part in zip(sizes.items(), np.hsplit(samples, len(sizes)), strict=True):
            values = trace.sensors[kind].values
            # Unconverted samples stay exact, so that a take keeps its identity.
            part[:] = values if size == 1 else (values / size).round(DECIMALS)
        return samples

    def describe(self, kind: str) -> str:
        """A sensor's columns and unit, and how that is known."""
        if unit := self.accel_unit if kind == "accel" else self.gyro_unit:
            return f"{in_unit(self.trace.sensors[kind].name, unit.name)}, {unit.reason}"
        return "none"


def in_unit(columns: str, unit: str) -> str:
    """`x (g), y (g)` and `mg` give `x, y in mg`."""
    bare = re.sub(r" ?[(\[][^()[\]]*[)\]]", "", columns)
    return f"{bare} in {unit}"


def settle_units(drafts: list[Draft], noting: Noting) -> None:
    """Files with the same columns vouch for each other: not every take shows its units."""
    _settle_accelerometers(drafts, noting)
    _settle_gyroscopes(drafts, noting)


@dataclass
class _Alike:
    """The recordings whose accelerometers have the same columns."""

    drafts: list[Draft] = field(default_factory=list)

    @cached_property
    def units_by_gravity(self) -> set[str]:
        return {unit_by_gravity(draft.gravity) for draft in self.drafts} - {""}

    @cached_property
    def accel_peak(self) -> float:
        return max(units.peak(draft.accel.values) for draft in self.drafts)

    @cached_property
    def gyro_peak_dps(self) -> float:
        """0 if no gyroscope's unit is stated or given."""
        return max(map(_stated_peak_dps, self.drafts))


def _stated_peak_dps(draft: Draft) -> float:
    stated = draft.claims.gyro.name if draft.claims.gyro else draft.gyro and draft.gyro.unit
    return draft.gyro_peak / units.PER_DPS[stated] if stated in units.PER_DPS else 0


def _settle_accelerometers(drafts: list[Draft], noting: Noting) -> None:
    groups: dict[str, _Alike] = defaultdict(_Alike)
    for draft in drafts:
        groups[draft.accel.name].drafts.append(draft)
    for draft in drafts:
        alike = groups[draft.accel.name]
        if given := draft.claims.accel:
            draft.accel_unit = given
            if draft.gravity and not is_about_1(in_g := draft.gravity / given.size):
                draft.trace.notes.append(f"gravity comes to {in_g:.3g} g; check --accel-unit")
            continue
        with noting(draft.source):
            unit = units.accel_unit(draft.accel, draft.gravity, alike.units_by_gravity)
            if draft.accel.unit and not (alike.units_by_gravity or draft.trace.is_handwave):
                units.check_strength(draft.accel, alike.accel_peak, alike.gyro_peak_dps)
            draft.accel_unit = unit


def _settle_gyroscopes(drafts: list[Draft], noting: Noting) -> None:
    def kin(draft: Draft) -> tuple[str, str]:
        return draft.trace.sensors["gyro"].name, draft.accel_unit.name if draft.accel_unit else ""

    peaks: dict[tuple[str, str], float] = defaultdict(float)
    for draft in drafts:
        if draft.gyro and not draft.claims.gyro:
            peaks[kin(draft)] = max(peaks[kin(draft)], draft.gyro_peak)
    for draft in drafts:
        if draft.gyro:
            with noting(draft.source):
                draft.gyro_unit = draft.claims.gyro or units.gyro_unit(
                    draft.gyro, draft.in_g(draft.accel.values), peaks[kin(draft)]
                )
