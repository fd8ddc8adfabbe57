import pytest
from click.testing import CliRunner

from benchmarks import reporting


@pytest.fixture
def tables(tmp_path, monkeypatch):
    """Runs a benchmark in `tmp_path`, and returns the tables that it printed, by their titles."""
    monkeypatch.chdir(tmp_path)
    printed = {}
    monkeypatch.setattr(reporting, "show", printed.__setitem__)

    def run(benchmark, *words):
        result = CliRunner().invoke(benchmark.main, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return printed

    return run
