"""`listen.py TABLE SAMPLES` prints the number of a Recognizer's events."""

import io
import sys

from stand_in import listen

with open(sys.argv[2], "rb") as file:  # noqa: PTH123
    samples = io.BytesIO(file.read())
print(listen(__import__("handwave").Recognizer(sys.argv[1], refusals=True), samples))
