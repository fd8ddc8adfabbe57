"""Prints each gesture, and why other motion was refused."""

import handwave

for event in handwave.Recognizer("gestures.hwt", refusals=True):
    if event.label is None:
        print(f"refused: {event.reason}; nearest is {event.nearest}")
    else:
        print(event.label)
