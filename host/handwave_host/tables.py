"""Tables as files."""

from handwave.table import Table
from handwave_host.files import PathLike, replacing


def load_table(path: PathLike) -> Table:
    return Table.load(str(path))


def save_table(path: PathLike, table: Table) -> None:
    with replacing(path) as out:
        out.write(table.data)
