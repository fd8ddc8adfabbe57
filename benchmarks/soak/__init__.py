"""Days of simulated use with random faults."""
