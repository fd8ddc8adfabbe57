"""What several of the firmware's tests run, on CPython and on MicroPython."""

import json

from handwave.pipeline import Pipeline
from handwave.stream import RATE_HZ, SAMPLE_BYTES
from handwave.table import hwt
from handwave_host.learn import replay
from handwave_host.learn.sampling import fifo_bytes
from handwave_host.learn.search import HostSearch

LISTENING = """
def listen(recognizer, seconds, away_s=0):
    found, end = [], clock.now_ms() + 1000 * seconds
    while clock.now_ms() < end:
        if event := recognizer.poll():
            found.append(event.label)
            clock.sleep(away_s)
        recognizer.wait()
    return found

def report(*values):
    print(json.dumps(values))
"""


def reports(output):
    """What a script has printed: the values of each `report`, and any other line as it is."""
    return [json.loads(line) if line.startswith("[") else line for line in output.splitlines()]


def fed(pipeline, samples):
    """The events that one burst brings."""
    pipeline.feed(samples, len(samples) // SAMPLE_BYTES)
    return [event.copy() for event in iter(pipeline.next_event, None)]


def labels_with_a_gap(table, take, at_s):
    """The labels of a take's events, if its sample at that time is lost."""
    pipeline, samples = Pipeline(table, HostSearch), fifo_bytes(take)
    lost = round(at_s * RATE_HZ) * SAMPLE_BYTES
    events = fed(pipeline, samples[:lost])
    pipeline.gap()
    return [event.label for event in events + fed(pipeline, samples[lost + SAMPLE_BYTES :])]


def agreed_events(micropython, folder, table, take):
    """The named events of a take. MicroPython must find the same, and allocate nothing."""
    (folder / "table").write_bytes(hwt.to_bytes(table))
    (folder / "samples").write_bytes(fifo_bytes(take))
    printed = micropython("""
        import json, micropython
        from handwave.pipeline import Pipeline
        from handwave.table import hwt

        pipeline, events = Pipeline(hwt.load("table")), []
        samples = bytearray(open("samples", "rb").read())
        pipeline.feed(samples, len(samples) // 12)
        while True:
            micropython.heap_lock()
            e = pipeline.next_event() or pipeline.finish()
            micropython.heap_unlock()
            if e is None:
                break
            if e.label:
                events.append([e.label, e.distance, e.start_ms, e.duration_ms, e.repetitions])
        print(json.dumps(events))
    """)
    named = [e for _, e in replay(table, [take]) if e.label]
    expected = [[e.label, e.distance, e.start_ms, e.duration_ms, e.repetitions] for e in named]
    assert json.loads(printed) == expected, printed
    return named
