"""The way to a board: finding it, talking to it, deploying to it and checking it."""
