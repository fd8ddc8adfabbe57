"""What training does for gestures that go on and on. `teaching` runs the other modules."""
