"""The drawings on the cards."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from handwave_host.report.tiles import Tiles
from handwave_host.studio.folder import Contents, Entry
from handwave_host.take import Take

_LONGEST_PATH_S = 5.0  # longer motion repeats or is a stream, and its path is a scribble
_FEWEST_FOR_A_GRIP, _MOST_FOR_A_GRIP = 5, 40


def picture(take: Take, tiles: Tiles) -> dict[str, Any]:
    tile = tiles.of_take(take, path=take.duration_s <= _LONGEST_PATH_S)
    return {"path": " ".join(tile.path), "traces": tile.traces, "height": tile.height}


def tiles_for(takes: Sequence[Take]) -> Tiles:
    takes = takes[:: len(takes) // _MOST_FOR_A_GRIP + 1]
    return Tiles(takes, any(take.has_gyro for take in takes), mirrored=False)


class Pictures:
    """Draws a take with the grip of its file, or of the folder if its file has few takes."""

    def __init__(self) -> None:
        self._tiles: dict[Path | None, tuple[int, Tiles]] = {}

    def of(self, entries: Sequence[Entry], contents: Contents) -> dict[str, dict[str, Any]]:
        tiles = {file: self.tiles(file, contents) for file in {entry.file for entry in entries}}
        return {entry.id: picture(entry.take, tiles[entry.file]) for entry in entries}

    def tiles(self, file: Path | None, contents: Contents) -> Tiles:
        takes = [entry.take for entry in contents.entries.values() if entry.file == file]
        if len(takes) < _FEWEST_FOR_A_GRIP:
            file, takes = None, [entry.take for entry in contents.entries.values()]
        size = len(takes).bit_length()  # the grip is judged anew when the takes have doubled
        if file not in self._tiles or self._tiles[file][0] != size:
            self._tiles[file] = size, tiles_for(takes)
        return self._tiles[file][1]
