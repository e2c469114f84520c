import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from recla_core import ReclaRegressor, write_report


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_stands_alone_and_users_text_stays_text(tmp_path):
    target = "<script>alert(1)</script> $a_b$ 価格"
    X = pl.DataFrame({"<b>{{ 6 * 7 }}": ["<img src=x>", "=1+1"] * 30})
    y = pl.Series(target, np.arange(60) % 2 * 10 + np.arange(60) % 3)
    model = ReclaRegressor("tree", "ep", n_intervals=2).fit(X, y)
    write_report(model, X, y, tmp_path / "r.html", X_test=X, y_test=y)

    page = Page(tmp_path / "r.html")
    assert not page.tags & {"script", "b", "link"}
    assert target in page.text
    assert re.search(r"if <b>\{\{ 6 \* 7 \}\} is '(<img src=x>|=1\+1)", page.text)
    assert [each.partition(",")[0] for each in page.addresses] == ["data:image/svg+xml;base64"] * 6
    histogram = ElementTree.fromstring(base64.b64decode(page.addresses[5].partition(",")[2]))
    assert target in [each.text for each in histogram.iter("{http://www.w3.org/2000/svg}text")]


def test_the_page_opens_plainly_marks_a_shortfall_and_ends_with_the_search(tmp_path):
    generator = np.random.default_rng(0)
    X = pl.DataFrame({"area": generator.uniform(1, 9, 900), "town": ["hill", "dale"] * 450})
    y = pl.Series("price", 20_000 * X["area"].to_numpy() + generator.normal(0, 5000, 900))
    model = ReclaRegressor("scorecard", "ep", n_intervals=12).fit(X[:500], y[:500])
    later = y[500:] + 30_000 * (X["town"][500:] == "hill").to_numpy()
    summary = write_report(
        model, X[:500], y[:500], tmp_path / "r.html", X_test=X[500:], y_test=later
    )

    error = np.abs(model.predict(X[500:]) - later.to_numpy()).mean()
    text = Page(tmp_path / "r.html").text
    parts = [
        f"off by {round(error, -2):,.0f} on average, or {error / later.mean():.0%} of its",
        f"held the true value for {summary['held_out']['coverage']:.0%} of those rows",
        "The column that matters most is area.",
        str(model.rules()),
        *("What matters", "Error by town", "Error by size of the prediction", "Methods tried"),
    ]
    assert sorted(parts, key=text.index) == parts
    assert re.search(r"hill[\d,%.]+falls short", text)
    assert not re.search(r"dale[\d,%.]+falls short", text)


@pytest.mark.filterwarnings("error")
def test_a_constant_target_in_a_few_rows_gets_a_page(tmp_path):
    X, y = [[n] for n in range(6)], [2.5] * 6
    write_report(ReclaRegressor().fit(X, y), X, y, tmp_path / "r.html")
    assert "y is cut into 1 interval." in Page(tmp_path / "r.html").text
