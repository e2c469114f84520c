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
    model = ReclaRegressor(splitter="ep", n_intervals=2).fit(X, y)
    write_report(model, X, y, tmp_path / "r.html", X_test=X, y_test=y)

    page = Page(tmp_path / "r.html")
    assert not page.tags & {"script", "b", "link"}
    assert target in page.text
    assert re.search(r"if <b>\{\{ 6 \* 7 \}\} is (<img src=x>|=1\+1)", page.text)
    assert [each.partition(",")[0] for each in page.addresses] == ["data:image/svg+xml;base64"] * 5
    histogram = ElementTree.fromstring(base64.b64decode(page.addresses[3].partition(",")[2]))
    assert target in [each.text for each in histogram.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.filterwarnings("error")
def test_a_constant_target_in_a_few_rows_gets_a_page(tmp_path):
    X, y = [[n] for n in range(6)], [2.5] * 6
    write_report(ReclaRegressor().fit(X, y), X, y, tmp_path / "r.html")
    assert "y is cut into 1 interval." in Page(tmp_path / "r.html").text
