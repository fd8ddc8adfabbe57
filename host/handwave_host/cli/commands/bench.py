from typing import Any

import click

from handwave_host.cli import board_options, options
from handwave_host.text import counted, shown

_GESTURES = ("flick", "circle", "zigzag", "twist", "check")


@click.command()
@board_options.port
@board_options.sensor
@options.as_json
def command(as_json: bool, **board: Any) -> None:
    """Measure time and RAM on a board, with its deployed table.

    The board is fed simulated gestures, so it can lie still.

    \b
    Example:
      handwave bench
    """
    from handwave_host.board.bench import bench
    from handwave_host.sim.gestures import make_takes

    board_options.end_cleanly_when_terminated()
    found = bench(make_takes(_GESTURES, 1, rest_s=0.7), say=board_options.say, **board)
    if not found.is_esp32:
        click.echo("This is no real ESP32: the figures say nothing about one.", err=True)
    if as_json:
        board_options.print_json(found)
        return
    gesture = "none was named"
    if found.gesture_ms is not None:
        gesture = f"{found.gesture_ms:.2f} ms, at most {found.slowest_gesture_ms:.2f} ms"
    for name, text in {
        "board": f"{found.machine} at {found.clock_mhz} MHz, MicroPython {found.release}",
        "table": counted(found.templates, "template"),
        "start": f"{found.start_ms:.0f} ms",
        "sample": f"{found.read_us:.1f} µs to read, {found.sample_us:.1f} µs to process",
        "load": f"{found.load_percent:.2f} % of the processor between gestures",
        "gesture": gesture,
        "RAM": f"{found.ram_bytes / 1024:.1f} kB used, {found.free_bytes / 1024:.0f} kB free",
    }.items():
        click.echo(shown(f"{name:9}{text}"))
