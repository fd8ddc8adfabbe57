"""What a gesture can do: press a key, tell Home Assistant, switch a pin or show a colour.

Each output is a module of its own, which costs RAM only when a program imports it.
"""

PASSWORDS = "passwords.json"  # beside main.py: {"wifi": ..., "mqtt": ...}
BOND = "bluetooth.json"  # the keys that the keyboard shares with its host

NO_SLEEP, LIGHT_SLEEP, DEEP_SLEEP = 0, 1, 2  # in order of depth


class Output:
    """What `Recognizer.attach` expects. An output overrides the parts that it needs."""

    deepest = DEEP_SLEEP  # the deepest sleep that the board may enter just now
    pins: "tuple[int, ...]" = ()  # the GPIOs that it uses, which cannot be the sensor's too
    problem: "str | None" = None  # why it does not work just now

    def poll(self) -> None:
        """Take a turn between events, several times a second."""

    def rest(self) -> None:
        """The board has lain still for minutes: switch off what draws current."""

    def wake(self) -> None:
        """The board has been picked up after `rest`."""

    def report(self, problem: "str | None") -> None:
        """Keep `problem`, and print it if it is news."""
        if problem and problem != self.problem:
            print(problem)
        self.problem = problem
