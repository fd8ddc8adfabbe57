"""Measurements of Handwave: instructions on the board, accuracy, and time on the host."""
