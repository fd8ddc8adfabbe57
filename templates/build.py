"""Rebuilds starter.hwt from simulated takes: `make starter`."""

from pathlib import Path

from handwave_host import save_table, train
from handwave_host.demo import starter_takes

save_table(Path(__file__).with_name("starter.hwt"), train(starter_takes()).table)
