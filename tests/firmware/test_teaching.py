"""Learning on the board: the logic on CPython, and flash and RAM on MicroPython."""

import json
import shutil
import textwrap
from itertools import groupby

import pytest

from handwave import Feed, HandwaveError, Recognizer
from handwave.table import hwt
from handwave.teach import lesson as teaching
from handwave_host.learn import classify, train
from handwave_host.learn.search import HostSearch
from handwave_host.sim.gestures import Conditions, Ongoing, make_stream, make_takes
from handwave_host.sim.playlist import motion_of
from handwave_host.tables import load_table

AWKWARD = "a \"wand\", 'ręka' 波"


@pytest.fixture
def path(tmp_path, three_gestures):
    return shutil.copy(three_gestures, tmp_path / "gestures.hwt")


def start(path, has_gyro=True, **options):
    return Recognizer(str(path), sensor=Feed(50, has_gyro), search=HostSearch, **options)


def show(recognizer, *motions, seed=5):
    script = [part for motion in motions for part in (1.0, motion)] + [1.0]
    found = []
    for reading in (make_stream(script, seed, 50).take.samples * 1000).astype(int).tolist():
        recognizer.sensor.put(*reading)
        if event := recognizer.poll():
            found.append(event.label)
    return found


def teach(recognizer, label, motion=None):
    recognizer.teach(label)
    assert show(recognizer, *[motion or label] * 3) == []
    assert recognizer.lesson is None


@pytest.mark.parametrize("has_gyro", [True, False])
def test_a_board_without_a_table_learns_one_that_the_host_reads(tmp_path, has_gyro):
    labels, path = ["circle", "zigzag", "push", "flick"], tmp_path / "new.hwt"
    with pytest.raises(HandwaveError, match="Cannot read"):
        start(path)
    recognizer = start(path, has_gyro, create=True)
    assert show(recognizer, "circle") == []
    for label in labels:
        teach(recognizer, label)
    assert show(recognizer, *labels, seed=6) == labels
    table = load_table(path)
    assert table.has_gyro == has_gyro
    assert [event.label for event in classify(table, make_takes(labels, 1, seed=7))] == labels


def test_a_table_that_was_emptied_learns_with_the_gyroscope_that_it_lacked(path):
    takes = make_takes(["circle"], 3, conditions=Conditions(gyro=False))
    path.write_bytes(hwt.to_bytes(train(takes).table))
    recognizer = start(path)
    recognizer.forget("circle")
    assert show(recognizer) == []
    teach(recognizer, "twist")
    assert (recognizer.table.has_gyro, show(recognizer, "twist", seed=6)) == (1, ["twist"])


def test_a_damaged_table_is_not_taken_for_a_missing_one(path):
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(HandwaveError, match="damaged"):
        start(path, create=True)


def test_strays_do_not_count_and_the_old_gestures_stay(path):
    recognizer, wanted = start(path), []
    recognizer.teach(AWKWARD, on_take=wanted.append)
    assert show(recognizer, "push", "star", "twist", "star", "star", "star") == [AWKWARD]
    assert wanted == [2, 2, 2, 1, 0]
    assert show(start(path), "circle", "star", "push", seed=6) == ["circle", AWKWARD]


def test_a_known_gesture_gains_only_takes_that_are_like_it(path):
    recognizer = start(path)
    labels, before = list(recognizer.table.labels), path.read_bytes()
    for other in "twist", "circle":
        with pytest.raises(HandwaveError, match="not like the “flick”"):
            teach(recognizer, "flick", other)
    assert path.read_bytes() == before
    templates = len(recognizer.table.one_shot)
    teach(recognizer, "flick", "flick")
    assert (recognizer.table.labels, len(recognizer.table.one_shot)) == (labels, templates + 6)
    assert show(recognizer, "twist", "flick", seed=6) == ["flick"]


def test_background_silences_what_it_was_shown(path):
    recognizer = start(path)
    assert show(recognizer, "small_circle", seed=6) == ["circle"]
    recognizer.teach("background", 1)
    show(recognizer, "small_circle", seed=6)
    assert show(recognizer, "small_circle", seed=6) == []
    assert show(recognizer, "flick") == ["flick"]


def test_marked_takes_teach_too(tmp_path):
    recognizer, found = start(tmp_path / "new.hwt", create=True, marked=True), []
    recognizer.teach("star")
    for take in make_takes(["star"], 4, rate_hz=50):
        for number, reading in enumerate((take.samples * 1000).astype(int).tolist()):
            recognizer.sensor.put(*reading)
            recognizer.mark(10 < number < len(take.samples) - 15)
            found += [event.label] if (event := recognizer.poll()) else []
    assert found == ["star"]


def test_forgetting_renumbers_both_kinds_of_template(path):
    takes = make_takes(["circle", "zigzag", Ongoing("shake", 6), Ongoing("wave", 6)], 3)
    path.write_bytes(hwt.to_bytes(train(takes, repeating=["shake", "wave"]).table))
    recognizer = start(path)
    with pytest.raises(HandwaveError, match="repeating"):
        recognizer.teach("wave")
    recognizer.forget("circle")
    recognizer.forget("shake")
    teach(recognizer, "flick")
    found = show(start(path), "circle", "zigzag", "flick", Ongoing("wave", 4))
    assert [label for label, _ in groupby(found)] == ["zigzag", "flick", "wave"]
    for label in "wave", "zigzag", "flick":
        recognizer.forget(label)
    assert load_table(path).labels == []


def test_what_cannot_be_done_is_explained_and_changes_nothing(path, monkeypatch):
    recognizer, before = start(path), path.read_bytes()
    for mistake, words in [
        (lambda: recognizer.teach(""), "1 to 255 bytes"),
        (lambda: recognizer.teach("波" * 86), "1 to 255 bytes"),
        (lambda: recognizer.teach("star", 0), "1 to 8 takes"),
        (lambda: recognizer.forget("star"), "no gesture “star”"),
        (lambda: teach(recognizer, "ring", "circle"), "too like “circle”"),
    ]:
        with pytest.raises(HandwaveError, match=words):
            mistake()
    recognizer.teach("star")
    show(recognizer, "star")
    recognizer.stop_teaching()
    monkeypatch.setattr(teaching, "MAX_TEMPLATES", len(recognizer.table.one_shot) + 2)
    with pytest.raises(HandwaveError, match="table is full"):
        recognizer.teach("star")
    assert show(recognizer, "star", "circle") == ["circle"]
    assert path.read_bytes() == before


ON_FLASH = """
import binascii, io, json, os, struct, sys, vfs
from sim_rig import Rig
rig = Rig()
from sim_flash import Flash
import handwave, handwave.teach.lesson
rig.play(open("motion", "rb"), loop=True)

def mount(image, journal=None):
    vfs.mount(vfs.VfsLfs2(Flash(image, rig.world, journal)), "/flash")

def table():
    return binascii.b2a_base64(open("/flash/gestures.hwt", "rb").read()).decode()

def teach(label):
    recognizer.teach(label)
    while recognizer.lesson:
        recognizer.poll()
        rig.clock.sleep_ms(50)

image, journal = io.BytesIO(b"\\xff" * 65536), io.BytesIO()
vfs.VfsLfs2.mkfs(Flash(image, rig.world))
mount(image, journal)
os.mkdir("/flash/lib")
with open("/flash/gestures.hwt", "wb") as file:
    file.write(open("gestures.hwt", "rb").read())
recognizer = handwave.Recognizer("/flash/gestures.hwt")
"""


@pytest.fixture
def on_flash(micropython, path, tmp_path):
    (tmp_path / "motion").write_bytes(motion_of(make_takes(["star"], 3)))
    return lambda source: micropython(ON_FLASH + textwrap.dedent(source)).splitlines()


def test_a_power_cut_at_any_operation_leaves_the_old_or_the_new(on_flash):
    old, taught, forgotten, *boots = on_flash("""
        flash, start = bytearray(image.getvalue()), journal.tell()
        print(table(), end="")
        teach("star")
        print(table(), end="")
        recognizer.forget("circle")
        print(table(), end="")

        def boot(image):
            vfs.umount("/flash")
            mount(image)
            os.stat("/flash/lib")
            print(table(), end="")
            handwave.table.editing.save(recognizer.table, "/flash/gestures.hwt")  # again

        journal.seek(start)
        while header := journal.read(8):
            offset, length = struct.unpack("<II", header)
            data, torn = journal.read(length), io.BytesIO(flash)
            torn.seek(offset)
            torn.write(data[: length // 2])
            boot(torn)
            flash[offset : offset + length] = data
        boot(io.BytesIO(flash))
    """)
    assert len(boots) > 20
    assert [table for table, _ in groupby(boots)] == [old, taught, forgotten]


def test_a_full_flash_loses_nothing(on_flash):
    [message, state] = on_flash("""
        old = table()
        try:
            for number in range(99):
                with open("/flash/lib/%d" % number, "wb") as file:
                    file.write(bytes(3000))
        except OSError:
            pass
        try:
            teach("star")
        except handwave.HandwaveError as error:
            print(error)
        state = [table() == old, sorted(os.listdir("/flash")), len(recognizer.table.labels)]
        for number in range(3):
            os.remove("/flash/lib/%d" % number)
        teach("star")
        print(json.dumps(state + [next(recognizer).label]))
    """)
    assert "unchanged. The flash is full" in message
    assert json.loads(state) == [True, ["gestures.hwt", "lib"], 3, "star"]


def test_short_of_ram_at_any_point_the_old_table_stays_in_use(micropython, path, tmp_path):
    (tmp_path / "motion").write_bytes(motion_of(make_takes(["star"] * 3 + ["circle"], 1), 1))
    source = """
        import gc, sys
        from sim_rig import Rig
        rig = Rig()
        import handwave
        from handwave.table import hwt
        motion = open("motion", "rb")

        def learn(recognizer):
            rig.play(motion, loop=True)
            recognizer.teach("star")
            while recognizer.lesson:
                recognizer.poll()
                recognizer.wait()

        def main():
            recognizer = handwave.Recognizer(hwt.load("gestures.hwt"))
            for spare in range(3000, 99_000, 1500):
                gc.collect()
                ballast = None
                while gc.mem_free() > spare:
                    ballast = ballast, None
                try:
                    learn(recognizer)
                    return print("learned")
                except handwave.HandwaveError as error:
                    ballast = None
                    print("RAM" in str(error), recognizer.lesson, next(recognizer).label)

        main()
    """
    *short, last = micropython(source, heap="260K").splitlines()
    assert (set(short), last) == ({"True None circle"}, "learned")
    assert len(short) > 3


def test_lessons_share_a_tables_arrays_without_changing_it(micropython, path):
    source = """
        from array import array
        from handwave.table import WORDS, hwt
        from handwave.table.editing import extended
        from handwave.table.search import Search
        from handwave.teach import make_room

        table = hwt.load("gestures.hwt")
        before, old = hwt.to_bytes(table), table.one_shot
        search = Search(old, table.metric, 1)
        make_room(old)
        shapes = [array("I", [word] * WORDS) for word in (0x1084210, 0x21084210)]
        news = [extended(table, table, "new", 99, [shape]).one_shot for shape in shapes]
        searches = [Search(new, table.metric, 1) for new in news]
        for new, finder, shape in zip(news, searches, shapes):
            finder.find(shape)
            print(new.words is old.words, new.sketches is old.sketches, finder.top[0] == len(old))
        search.find(old.words[WORDS : 2 * WORDS])
        print(hwt.to_bytes(table) == before, search.top[0])
    """
    assert micropython(source).splitlines() == ["True True True", "False False True", "True 1"]


def test_a_table_too_large_for_the_ram_is_not_saved(path, monkeypatch):
    def pipeline(table, *others, real=teaching.Pipeline):
        if "star" in table.labels:
            raise MemoryError
        return real(table, *others)

    monkeypatch.setattr(teaching, "Pipeline", pipeline)
    recognizer = start(path)
    with pytest.raises(HandwaveError, match="RAM is full"):
        teach(recognizer, "star")
    assert hwt.load(str(path)).labels == recognizer.table.labels
    assert show(recognizer, "star", "circle") == ["circle"]
