"""The studio: one local page over the functions that the commands call."""

from handwave_host.studio.server import serving

__all__ = ["serving"]
