import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handwave.errors import HandwaveError
from handwave_host import files
from handwave_host.recordings import (
    append_takes,
    find_files,
    layout,
    read_answers,
    read_takes,
    sheet,
    write_takes,
)
from handwave_host.take import Take

HEADER = "take,label,time_s,ax_g,ay_g,az_g\n"
CLEAN = HEADER + "a,círculo,0.5,0.25,-1,1\na,círculo,0.52,0.5,0,1\nb,,0,1,2,3\n"


def saved(folder, content, name="takes.csv"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def facts(takes):
    return [
        (t.name, t.label, t.user, t.session, t.label_source, t.times_s.tolist(), t.samples.tolist())
        for t in takes
    ]


def take(name="t", axes=6, **notes):
    samples = np.random.default_rng(1).normal(0, 1, (4, axes)).astype(np.float32)
    return Take(name, np.arange(4) / 70 + 3, samples, **notes)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("culo", "culo\0", 1),
        CLEAN.replace("í", "i\N{COMBINING ACUTE ACCENT}", 1),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("1\n", "1,,,\n\n,,,,,\n"),
        CLEAN.replace(HEADER, "My wand, Tuesday\n\n" + HEADER.upper()),
        CLEAN.replace("b,,", HEADER + "# the second\nb,,"),
        CLEAN.replace("a,círculo,0.52", ",,0.52"),
        CLEAN.replace("-1", "\N{MINUS SIGN}1").replace("0.25", '"0,25"'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert facts(read_takes(saved(tmp_path, content))) == [
        ("a", "círculo", "", "", "", [0.5, 0.52], [[0.25, -1, 1], [0.5, 0, 1]]),
        ("b", "", "", "", "", [0], [[1, 2, 3]]),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"PK\3\4\0\0", "not a text file"),
        (CLEAN.replace("ay_g", "y"), "line 1: the header lacks ay_g"),
        (CLEAN.replace("take", "gx_dps"), "line 1: the header lacks gy_dps, gz_dps"),
        (CLEAN.replace("take", "ax_g"), "two columns named ax_g"),
        (CLEAN + "\nb,,1,one,2,3", "line 6: ax_g is 'one'"),
        (CLEAN + '"c\nd",,0,1,2,3\nb,,1,nan,2,3', "line 7: ax_g is 'nan'"),
        (CLEAN + "b,,1,1e99,2,3", "line 5: ax_g is '1e99'"),
        (CLEAN + "b,,1,1,2", "line 5: az_g is empty"),
        (CLEAN + "b,,1,1,2,3,,,,4", "line 5: has more cells"),
        (CLEAN + '"b,,1,1,2,3\nb,,2,1,2,3', "line 5: a cell's quotes"),
        (CLEAN + "a,círculo,0,1,2,3", "line 5: time runs backwards"),
        (CLEAN + "b,,1e9,1,2,3", "line 5: time jumps"),
        (CLEAN + "a,wave,1,1,2,3", "line 5: the label changes to 'wave'"),
        (HEADER + "".join(f"a,,{20 * i},0,0,1\n" for i in range(9)), "line 2: .* seconds apart"),
    ],
)
def test_bad_input_is_named_with_its_file_and_line(tmp_path, content, message):
    saved(tmp_path, CLEAN, "a.csv")
    saved(tmp_path, content, "bad.csv")
    with pytest.raises(HandwaveError, match=f"bad.csv.*{message}"):
        read_takes(tmp_path)


def test_takes_of_several_files_get_distinct_names_and_their_origins(tmp_path):
    first = saved(tmp_path, CLEAN, "1.csv")
    saved(tmp_path, "Title\n" + CLEAN.replace("b,", "a (2),"), "2.CSV")
    saved(tmp_path, "time_s,ax_g,ay_g,az_g\n0,0,0,1\n", "deep/solo.csv")
    saved(tmp_path, "take,label\na,ring\n", "answers.csv")
    saved(tmp_path, "junk", ".hidden/x.csv")
    takes = read_takes([first, tmp_path])
    assert [t.name for t in takes] == ["a", "b", "a (3)", "a (2)", "solo"]
    assert takes[3].origin.endswith("2.CSV, line 5")


@pytest.mark.parametrize(
    "content",
    [
        "Answers\n\nLabel;Take;;\nring;a;;\n",
        "take\tlabel\na\tring\n".encode("utf-16"),
    ],
)
def test_an_answer_sheet_among_recordings_is_passed_over_however_it_was_saved(tmp_path, content):
    saved(tmp_path, CLEAN)
    assert read_answers(saved(tmp_path, content, "answers.csv")) == {"a": "ring"}
    assert [take.name for take in read_takes(tmp_path)] == ["a", "b"]
    saved(tmp_path, CLEAN.replace("label,", "label\n"), "other.csv")
    with pytest.raises(HandwaveError, match=r"other\.csv, line 3: has more cells"):
        read_takes(tmp_path)


def test_missing_and_oversized_sources_are_refused(tmp_path, monkeypatch):
    with pytest.raises(HandwaveError, match="does not exist"):
        find_files(tmp_path / "none.csv")
    with pytest.raises(HandwaveError, match=r"holds no \.csv"):
        find_files(tmp_path)
    for module, limit in ((layout, "MAX_TAKES"), (sheet, "MAX_LINES"), (files, "MAX_BYTES")):
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 1)
            with pytest.raises(HandwaveError, match="over the limit"):
                read_takes(saved(tmp_path, CLEAN))


def test_takes_survive_a_round_trip_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "_BLOCK_CHARS", 150)
    takes = [take('a,"\nb'), take("007", 3, user="ana", label_source="asked"), take("#1")]
    write_takes(tmp_path / "o.csv", takes)
    assert facts(read_takes(tmp_path / "o.csv")) == facts(takes)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text("=+-@'\"1a,;# \né", min_size=1, max_size=5))
def test_any_name_and_label_come_back_unchanged(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    takes = [take(text, label=text.strip())]
    write_takes(path, takes)
    assert facts(read_takes(path)) == facts(takes)


def test_a_take_without_a_name_does_not_join_the_one_above(tmp_path):
    write_takes(tmp_path / "o.csv", [take("a"), take(""), take("take"), take("")])
    assert [t.name for t in read_takes(tmp_path)] == ["a", "take", "take (2)", "take (3)"]


def test_text_that_is_not_unicode_is_spelled_out(tmp_path):
    write_takes(tmp_path / "o.csv", [take("c\udcedrculo.1", label="c\udcedrculo")])
    assert [t.label for t in read_takes(tmp_path)] == ["c\\udcedrculo"]


def test_only_formulas_are_marked_as_text(tmp_path):
    labels = ["=1+1", "@x", "-x", "-1", "+", "it's", "a-b"]
    write_takes(tmp_path / "o.csv", [take(x, label=x) for x in labels], label_source=True)
    with (tmp_path / "o.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))[::4]
    assert [row["label"] for row in rows] == ["'=1+1", "'@x", "'-x", "-1", "+", "it's", "a-b"]
    assert rows[0]["label_source"] == ""


def test_appending_keeps_the_users_columns_and_dialect(tmp_path):
    path = saved(tmp_path, "Mine\nNote;TIME_S;ax_g;ay_g;az_g\nhello;0,50;1,0;2,0;3,0", "old.csv")
    before = read_takes(path)
    added = append_takes(path, [take("old", label="wave")])
    assert added[0].name == "old (2)"
    assert facts(read_takes(path)) == facts(before + added)
    assert path.read_text().startswith("Mine\nNote;TIME_S;ax_g;ay_g;az_g;take;label;gx_dps")
    assert "\nhello;0,50;1,0;2,0;3,0;old;;;;\n;3" in path.read_text()
    assert "." not in path.read_text()


def test_appending_makes_a_file_and_leaves_a_damaged_one_alone(tmp_path):
    append_takes(tmp_path / "new.csv", [take(), replace(take(), label="x")])
    assert [t.name for t in read_takes(tmp_path / "new.csv")] == ["t", "t (2)"]
    path = saved(tmp_path, CLEAN + "b,,1")
    with pytest.raises(HandwaveError, match="line 5"):
        append_takes(path, [take()])
    assert path.read_bytes() == (CLEAN + "b,,1").encode()


def test_an_answer_sheet(tmp_path):
    path = saved(tmp_path, "Answers\nLabel;Take\n'=1+1;01\n;02\n\n5\" ring ;03\n")
    assert read_answers(path) == {"01": "=1+1", "03": '5" ring'}
    with pytest.raises(HandwaveError, match="line 3: take 'a' is 'y' here and 'x' above"):
        read_answers(saved(tmp_path, "take,label\na,x\na,y\n"))
