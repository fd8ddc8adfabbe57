"""The drawings on the cards."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from handwave_host.recordings.folder import Contents
from handwave_host.report.tiles import Tiles
from handwave_host.take import Take, spaced

_FEWEST_FOR_A_GRIP, _MOST_FOR_A_GRIP = 5, 40


class Drawer:
    """Draws any take as if it were held as `takes` were."""

    def __init__(self, takes: Sequence[Take]) -> None:
        turning = spaced([take for take in takes if take.has_gyro], _MOST_FOR_A_GRIP)
        self._tiles = {gyro: Tiles(turning, gyro, mirrored=False) for gyro in (False, True)}

    def picture(self, take: Take) -> dict[str, Any]:
        tile = self._tiles[take.has_gyro].of_take(take, take.kind)
        return {"path": " ".join(tile.path), "traces": tile.traces, "height": tile.height}


class Pictures:
    """Draws a take with the grip of its file, or of the folder if its file has few takes."""

    def __init__(self) -> None:
        self._drawers: dict[tuple[Path | None, int], Drawer] = {}

    def of(self, take: Take, contents: Contents) -> dict[str, Any]:
        file = contents.file_of(take.id) if take.id in contents.takes else None
        if not file or len(takes := contents.files[file]) < _FEWEST_FOR_A_GRIP:
            file, takes = None, list(contents.takes.values())
        doublings = len(takes).bit_length()  # the grip is judged anew when the takes have doubled
        if (file, doublings) not in self._drawers:
            self._drawers[file, doublings] = Drawer(takes)
        return self._drawers[file, doublings].picture(take)
