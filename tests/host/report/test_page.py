from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from handwave_host.learn import train
from handwave_host.learn.evaluation import evaluate
from handwave_host.report.exemplars import exemplars
from handwave_host.report.page import as_html
from handwave_host.report.summary import as_text, percent
from handwave_host.report.tiles import Tiles
from handwave_host.sim.gestures import Ongoing, make_takes

MARKUP = '"><script>alert(1)</script>'
FORMULA = r"$\frac{$ {{7*7}} 円 مرحبا"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data)

    def count(self, kind):
        return self.attributes.count(("class", kind))


@pytest.fixture(scope="module")
def found():
    names = {"circle": MARKUP, "zigzag": FORMULA}
    takes = [
        replace(take, label=names[take.label], name=f"<img src=x>{n}\x1b", user=f"<i>{n % 2}")
        for n, take in enumerate(make_takes(names, 8, rate_hz=50))
    ]
    takes[0] = replace(takes[0], label=FORMULA)
    return evaluate(takes + make_takes([Ongoing("fidgeting", 12)], 1, rate_hz=50))


@pytest.fixture(scope="module")
def page(found):
    return Page(as_html(found, MARKUP))


def test_users_text_stays_text(page):
    assert {"script", "img"}.isdisjoint(page.tags)
    assert page.texts.count(MARKUP) > 4
    assert page.texts.count(FORMULA) > 4


def test_the_page_refers_to_nothing_outside_itself(page):
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert links
    assert all(link.startswith("#") for link in links)


def test_the_page_has_every_part_with_the_summary_first(page):
    ids = [value for name, value in page.attributes if name == "id"]
    parts = ["summary", "confusion", "gestures", "trade-offs", "suspects"]
    assert [name for name in ids if name in parts] == parts
    assert {"Strictness", "Accuracy against table size", "mislabelled"} <= set(page.texts)
    assert page.count("path") > 16


def test_each_template_is_drawn_by_a_take_of_its_own():
    takes = make_takes(["circle", "flick"], 4)
    table = train(takes, max_templates=len(takes)).table
    assert {exemplar.take for exemplar in exemplars(table, takes[4:], False)} == {*takes[4:]}


def test_the_same_evaluation_gives_the_same_page(found):
    assert as_html(found, "a") == as_html(found, "a")


def test_without_a_gyroscope_both_kinds_are_drawn_as_traces():
    takes = make_takes(["push", Ongoing("shake", 6)], 2, rate_hz=25)
    found = evaluate([replace(take, samples=take.samples[:, :3]) for take in takes], quick=True)
    page = Page(as_html(found, "takes.csv"))
    assert page.count("path") == 0
    assert page.count("traces") > 6


def test_a_pose_is_drawn_by_where_gravity_points():
    def height_of_z(take):
        *_, z = Tiles([], has_gyro=False, mirrored=False).of_take(take, "pose").traces
        return np.mean([float(point.split(",")[1]) for point in z.split()])

    flat, face_down = map(height_of_z, make_takes(["flat", "face_down"], 1))
    assert (flat, face_down) == pytest.approx((1.5, 28.5), abs=0.5)  # of a band 30 high


def test_only_commands_in_the_advice_are_set_as_code(found):
    advice = ["Record “`<b>`” with `handwave record <b>`."]
    html = as_html(replace(found, advice=advice), "a")
    assert "“`&lt;b&gt;`” with <code>handwave record &lt;b&gt;</code>." in html


def test_the_terminal_gets_no_control_characters(found):
    assert "<img src=x>0\\x1b" in as_text(found)
    assert "\x1b" not in as_text(found)


def test_rounding_never_claims_all_or_none():
    assert [percent(s) for s in (0, 1e-5, 0.99999, 1)] == ["0 %", "0.1 %", "99.9 %", "100 %"]
