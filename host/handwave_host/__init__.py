"""Handwave's tools for the computer. docs/host-api.md describes them.

from handwave_host import deploy, read_takes, save_table, train

table = train(read_takes("takes.csv")).table
save_table("gestures.hwt", table)
deploy(table)
"""

import lazy_loader

# The names stand in __init__.pyi and load on first use, so that `handwave --help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
