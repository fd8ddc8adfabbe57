"""`beside.py TABLE SAMPLES BYTES` prints the number of accepted events, in a program that holds
that many bytes of its own from before the start."""

import sys

from stand_in import listen

own = bytes(int(sys.argv[3]))
recognizer = __import__("handwave").Recognizer(sys.argv[1])
with open(sys.argv[2], "rb") as file:  # noqa: PTH123
    print(listen(recognizer, file))
