"""The way to a board: finding it, talking to it, deploying to it and checking it.

`ports` finds a board, `repl` stops its program, and `connection` runs the functions of `onboard`
on it. The rest builds on `connection`.
"""
