"""From takes to a table, and what a table makes of takes. Knows no files, ports or terminals."""

from handwave_host.learn.alec import classic_alec
from handwave_host.learn.outcome import Training
from handwave_host.learn.recognition import classify, replay
from handwave_host.learn.training import train

__all__ = ["Training", "classic_alec", "classify", "replay", "train"]
