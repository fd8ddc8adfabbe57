"""Takes and results, shown to a person."""
