"""The `handwave` command: a module a command, each a thin call into `handwave_host`.

A command's module imports what does the work inside the function, so that `--help` is instant.
"""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Collection, Iterable
from typing import Any, cast

import click

from handwave.errors import HandwaveError
from handwave_host import progress
from handwave_host.cli import commands, memory
from handwave_host.text import shown

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# By command. The module of `import` ends in an underscore, as that word is Python's.
_MODULES = {
    module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)
}


class Commands(click.Group):
    """Imports a command only when it is asked for, and turns a failure into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"{commands.__name__}.{_MODULES[cmd_name]}")
        return cast(click.Command, module.command)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            memory.fit_under_cap()
            return super().invoke(ctx)
        except HandwaveError as error:
            raise click.ClickException("\n".join(map(shown, str(error).split("\n")))) from error
        except MemoryError as error:
            raise click.ClickException(memory.shortage()) from error
        except BrokenPipeError:  # click ends quietly
            raise
        except OSError as error:
            about = f"Cannot use {error.filename}: " if error.filename else ""
            raise click.ClickException(shown(f"{about}{error.strerror or error}.")) from error


def _progress_bar(items: Collection[Any], doing: str) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(items, desc=doing, delay=0.5, leave=False, disable=None)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="handwave")
def main() -> None:
    """Teach gestures to an ESP32 with an MPU6050.

    \b
    Example:
      handwave demo
    """
    # Our matrices are small: more threads gain nothing, and stall on a busy computer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most of our objects are modules, and to search them for cycles takes a tenth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    progress.display.set(_progress_bar)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may be in a script that it cannot encode
        sys.stdout.reconfigure(errors="backslashreplace")
