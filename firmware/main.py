# Prints each gesture. Make it your own: `handwave deploy` leaves an edited main.py alone.
import handwave

for gesture in handwave.Recognizer("gestures.hwt"):
    if gesture.stopped:
        print(gesture.label, "stopped after", gesture.repetitions)
    else:
        print(gesture.label)
