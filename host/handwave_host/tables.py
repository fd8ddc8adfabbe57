"""Tables as files, and what is in them."""

from pathlib import Path
from typing import Any

from handwave.errors import HandwaveError
from handwave.hwt import MAGIC, SETTINGS
from handwave.kernels.search import SKETCH, SQUARES
from handwave.kernels.segment import RING
from handwave.table import DTW, WORDS, Table
from handwave_host.files import PathLike, replacing

_SMALL_BUFFERS = 3000  # bytes, for each kind of template that a table has


def load_table(path: PathLike) -> Table:
    return Table.load(str(path))


def save_table(path: PathLike, table: Table) -> None:
    """Write `table` whole or not at all. It replaces an older table, but no other kind of file."""
    with replacing(path) as out:
        if Path(path).exists():
            with Path(path).open("rb") as old:
                if not MAGIC.startswith(old.read(len(MAGIC))):
                    raise HandwaveError(
                        f"{path} exists and is not a table. Choose a name such as gestures.hwt."
                    )
        out.write(table.data)


def inspect_table(table: Table) -> dict[str, Any]:
    """A table's gestures and settings, its bytes as a file, and about the RAM that it needs."""
    kinds = [kind for kind in (table.one_shot, table.repeating) if kind]
    templates = sum(map(len, kinds))
    fixed = 2 * (RING + SQUARES) + _SMALL_BUFFERS * len(kinds)
    return {
        "gestures": [
            {
                "label": label,
                "repeating": owner in table.repeating.owners,
                "templates": sum(kind.owners.count(owner) for kind in kinds),
                "limit": table.limits[owner],
            }
            for owner, label in enumerate(table.labels)
        ],
        "templates": templates,
        "settings": {name: getattr(table, name) for name, _, _ in SETTINGS}
        | {"metric": "dtw" if table.metric == DTW else "euclidean"},
        "bytes": len(table.data),
        "ram_bytes": fixed + templates * (4 * WORDS + 1 + 2 * SKETCH),
    }
