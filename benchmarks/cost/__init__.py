"""Instruction counts, from running machine code for the boards' processors."""
