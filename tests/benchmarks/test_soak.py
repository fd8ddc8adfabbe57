"""A short soak, and a proof that it can fail."""

import pytest

from benchmarks.soak import __main__ as command
from handwave.errors import HandwaveError


def test_half_an_hour_of_faults():
    counts = command.soak(0.5)
    assert min(counts["faults"].values()) > 5
    assert counts["gestures"] > 0.75 * counts["played"]
    assert counts["repeating"] > 20
    assert counts["heap_bytes"][-1] <= max(counts["heap_bytes"][:3])


def test_a_recognizer_that_ignores_gaps_fails(tmp_path, monkeypatch):
    script = tmp_path / "soak.py"
    sabotage = "\nfrom handwave.pipeline import Pipeline\nPipeline.gap = lambda self: None\nmain()"
    script.write_text(command.SCRIPT.read_text().replace("\nmain()", sabotage))
    monkeypatch.setattr(command, "SCRIPT", script)
    with pytest.raises(HandwaveError, match=r"damaged data|no gesture at"):
        command.soak(1)
