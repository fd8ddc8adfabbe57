"""Tables as files, and what is in them."""

from typing import Any

from handwave.kernels.search import SKETCH_WORDS
from handwave.table import DTW, STRICTNESS, WORDS, Table, hwt
from handwave.table.hwt import MAGIC, SETTINGS
from handwave_host.files import PathLike, refuse_other_kind, replacing

# The bytes that a Recognizer keeps beside its templates. `make ram` says how far each is off.
_ALWAYS = 68_750
_FOR_REPEATING = 12_000
_FOR_POSES = 2_500
_FOR_A_GESTURE = 170


def load_table(path: PathLike) -> Table:
    """Read a table that this or an earlier release wrote."""
    return hwt.load(str(path))


def save_table(path: PathLike, table: Table) -> None:
    """Write `table` whole or not at all. It replaces an older table, but no other kind of file."""
    refuse_other_kind(
        path, lambda start: MAGIC.startswith(start[: len(MAGIC)]), "a table", "gestures.hwt"
    )
    with replacing(path) as out:
        out.write(hwt.to_bytes(table))


def ram_bytes(table: Table) -> int:
    """About the heap that a Recognizer of `table` keeps on an ESP32, with its code."""
    return (
        _ALWAYS
        + (_FOR_REPEATING if table.repeating else 0)
        + (_FOR_POSES if table.poses else 0)
        + sum(_FOR_A_GESTURE + len(label.encode()) for label in table.labels)
        + table.template_count * (4 * WORDS + 1)
        + len(table.one_shot) * (4 * SKETCH_WORDS + 2)
    )


def kind_of(table: Table, label: str) -> str:
    """Whether a gesture of the table is one-shot, repeating or a pose."""
    owner = table.labels.index(label)
    if owner in table.poses.owners:
        return "pose"
    return "repeating" if owner in table.repeating.owners else "one-shot"


def inspect_table(table: Table) -> dict[str, Any]:
    """A table's gestures and settings, its bytes as a file, and about the RAM that it needs."""
    kinds = [kind for kind in (table.one_shot, table.repeating, table.poses) if kind]
    templates = sum(map(len, kinds))
    return {
        "gestures": [
            {
                "label": label,
                "kind": kind_of(table, label),
                "repeating": owner in table.repeating.owners,
                "templates": sum(kind.owners.count(owner) for kind in kinds),
                "limit": table.limit(owner),
            }
            for owner, label in enumerate(table.labels)
        ],
        "templates": templates,
        "settings": {name: getattr(table, name) for name, _, _ in SETTINGS}
        | {"metric": "dtw" if table.metric == DTW else "euclidean"}
        | {"strictness": STRICTNESS[table.strictness]},
        "bytes": len(hwt.to_bytes(table)),
        "ram_bytes": ram_bytes(table),
    }
