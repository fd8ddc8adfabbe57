"""What training makes: a table, and an account of the takes."""

from collections import Counter
from dataclasses import dataclass, field

from handwave.table import Table
from handwave_host.learn.one_shot.standing import Standing
from handwave_host.take import Take
from handwave_host.text import counted


@dataclass
class Training:
    """A table, and what went into it."""

    table: Table
    takes: Counter[str] = field(default_factory=Counter)
    """How many takes taught each gesture."""
    unlabelled: list[Take] = field(default_factory=list)
    unusable: list[Take] = field(default_factory=list)
    """Too short, or without motion; or of a pose, and not held still."""
    set_aside: list[tuple[Take, str]] = field(default_factory=list)
    """Takes that are plainly another gesture than their label says, and which."""
    pieces: list[Take] = field(default_factory=list)
    """Takes that were cut out of a stream, or out of other motion around them."""
    background: list[Take] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    look_alikes: list[tuple[str, str]] = field(default_factory=list)
    """The pairs of gestures that the advice calls alike."""
    standings: dict[str, Standing] = field(default_factory=dict)
    """What each one-shot gesture's limit was worked out from."""

    def __repr__(self) -> str:
        skipped = len(self.unlabelled) + len(self.unusable) + len(self.set_aside)
        return (
            f"<Training of {counted(len(self.takes), 'gesture')} from "
            f"{counted(self.takes.total(), 'take')}, with {skipped:,} left out and "
            f"{counted(len(self.advice), 'piece')} of advice>"
        )
