"""Quicker twins, for CPython, of the firmware's loops over samples.

On the board those loops are machine code, but here they would be interpreted. The firmware is the
reference: tests hold each twin equal to it, bit for bit. The twin of the search is `learn.search`.
"""
