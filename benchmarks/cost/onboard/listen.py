"""`listen.py TABLE SAMPLES` prints the number of a Recognizer's events."""

import io
import sys

from stand_in import listen

# First, so that the start costs the same for any samples.
recognizer = __import__("handwave").Recognizer(sys.argv[1], refusals=True)
with open(sys.argv[2], "rb") as file:  # noqa: PTH123
    print(listen(recognizer, io.BytesIO(file.read())))
