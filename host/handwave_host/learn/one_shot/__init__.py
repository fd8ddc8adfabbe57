"""What training does for gestures that are done once. `teaching` runs the other modules."""
