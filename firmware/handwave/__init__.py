"""Gesture recognition for an ESP32 with an MPU6050.

import handwave
for gesture in handwave.Recognizer("gestures.hwt", scl=22, sda=21):
    print(gesture.label)
"""

import os
import sys

from handwave.errors import HandwaveError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handwave.recognizer import Recognizer
    from handwave.sensors.feed import Feed

__all__ = ("Feed", "HandwaveError", "Recognizer")


def __getattr__(name: str) -> object:
    # Each part costs RAM, so it is imported when it is first used.
    if name == "Recognizer":
        from handwave.recognizer import Recognizer

        return Recognizer
    if name == "Feed":
        from handwave.sensors.feed import Feed

        return Feed
    raise AttributeError(name)


if sys.implementation.name == "micropython":
    # A deployment brings firmware and table in one folder. If the power failed before the table
    # left that folder, it must take its place before this firmware reads the old one.
    try:
        os.rename("/handwave/pending.hwt", "/gestures.hwt")
    except OSError:
        pass
