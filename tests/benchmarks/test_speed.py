from click.testing import CliRunner

from benchmarks import speed
from handwave_host import read_takes
from handwave_host.cli import main


def test_every_timed_command_line_works(tmp_path, monkeypatch):
    def run(command, function=None):
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return {"command, s": 1}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(speed, "timed", run)
    monkeypatch.setattr(speed, "DOZEN", speed.DOZEN[:2])
    monkeypatch.setattr(speed, "STREAMS", 1)
    speed.on_takes(6)
    speed.on_streams()
    assert len(read_takes("j.csv")) == 6
