"""ARFF as Weka specifies it."""

import datetime as dt

import pytest

from recla_core import TableWarning, read_table

pytestmark = pytest.mark.filterwarnings("error")

SALES = """% From Weka
@relation sales
@attribute sold date "yyyy-MM-dd"
@attribute town {Oslo, Bodø}
@attribute area numeric
@attribute price real
@data
2024-02-01,Oslo,1.234,1200
2024-03-04,Bodø,?,-3.5
"""
ROWS = [
    (dt.datetime(2024, 2, 1), "Oslo", 1.234, 1200.0),
    (dt.datetime(2024, 3, 4), "Bodø", None, -3.5),
]
SAME_TABLE = {
    "plain": SALES,
    "comments after lines": SALES.replace("\n", " % it's 100% {so}\n"),
    "tabs": SALES.replace(",", "\t").replace(" ", "\t"),
    "capitals": SALES.replace("@attribute", "@ATTRIBUTE").replace("real", "REAL"),
    "quotes": SALES.replace("Oslo", "'Oslo'").replace("town ", '"town"'),
    "an integer with a fraction": SALES.replace("numeric", "integer"),
    "a range": SALES.replace("real", "real [-5, 2000]"),
    "byte order mark and Windows line ends": "\ufeff" + SALES.replace("\n", "\r\n"),
    "a sparse row": SALES.replace("2024-02-01,Oslo,1.234,1200", "{0 2024-02-01, 2 1.234, 3 1200}"),
}


@pytest.fixture
def column(saved):
    """Read the cells of an attribute of some type."""

    def read(kind, *cells):
        text = f"@relation r\n@attribute x {kind}\n@attribute y real\n@data\n"
        path = saved(text + "".join(f"{cell},1\n" for cell in cells), "t.arff")
        return read_table(path, "y")["x"].to_list()

    return read


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_each_way_of_writing_gives_the_same_table(saved, text):
    assert read_table(saved(text, "t.arff"), "price").rows() == ROWS


def test_categories_that_look_like_numbers_stay_categories(column):
    assert column("{1,2}", 1, 2) == ["1", "2"]


def test_quotes_protect_what_would_part_or_end_a_value(column):
    cells = ("'a, b'", '"5% {x}"', r"'it\'s'", "'?'", "?")
    assert column("string", *cells) == ["a, b", "5% {x}", "it's", "?", None]


def test_a_long_list_of_values_may_have_a_comment(column):
    assert column("{" + ",".join(f"v{n}" for n in range(40)) + "} % note", "v39") == ["v39"]


@pytest.mark.parametrize(
    ("kind", "cell", "moment"),
    [
        ('date "yyMMdd"', "240102", (2024, 1, 2)),
        ('date "dd/MM/yyyy"', "01/02/2024", (2024, 2, 1)),
        ("date MM/dd/yyyy", "01/02/2024", (2024, 1, 2)),
        ("date yyyy", "2024", (2024, 1, 1)),
        ("date 'd MMM yyyy h:mm a'", "'2 Jan 2024 1:05 PM'", (2024, 1, 2, 13, 5)),
        ("date", "2024-01-02T03:04:05", (2024, 1, 2, 3, 4, 5)),
    ],
)
def test_the_declared_format_of_a_date_governs(column, kind, cell, moment):
    assert column(kind, cell) == [dt.datetime(*moment)]


def test_a_sparse_row_leaves_out_zeros_and_first_values(saved):
    text = "@relation r\n@attribute c {a,b}\n@attribute y real\n@data\n{}\n{0 b}\n{1 5}\n{0 ?}\n"
    rows = read_table(saved(text, "t.arff"), "y").rows()
    assert rows == [("a", 0), ("b", 0), ("a", 5), (None, 0)]


@pytest.mark.parametrize("text", [SALES, SAME_TABLE["a sparse row"]])
def test_row_weights_are_passed_over_with_a_note(saved, text):
    weighted = text.replace("\n2024-03", ", {5}\n2024-03")
    with pytest.warns(TableWarning, match="weights"):
        assert read_table(saved(weighted, "t.arff"), "price").rows() == ROWS


def test_a_windows_byte_matters_only_outside_a_comment(saved):
    text = SALES.replace("From Weka", "Weka\u2019s")
    assert len(read_table(saved(text.replace("ø", "o"), "t.arff", "cp1252"), "price")) == 2
    with pytest.raises(ValueError, match=r"line 4.*--encoding cp1252"):
        read_table(saved(text, "t.arff", "cp1252"), "price")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("numeric", "relational", "'area' in line 5 is relational"),
        ("numeric", "money", "'area' in line 5 needs a type"),
        ("Bodø}", "Bodø", "'town' in line 4 needs a type"),
        ("yyyy-MM-dd", "yyyy-ww", "'ww' in the date format in line 3"),
        ("@data\n", "", "line 7 needs to be"),
        ("01,Oslo", "01,Rome", "one of 'Oslo', 'Bodø', but line 8 has 'Rome'"),
        ("1.234", "big", "'area' must be a number, but line 8 has 'big'"),
        ("2024-03-04", "04/03/2024", "a date as yyyy-MM-dd, but line 9"),
        (",?", "", "4 attributes, but line 9 has 3"),
        (",?", ",'?", "quote in line 9"),
        ("2024-03-04,Bodø,?,-3.5", "{4 1}", "sparse row in line 9"),
    ],
)
def test_a_mistake_gets_its_line(saved, old, new, message):
    with pytest.raises(ValueError, match=message):
        read_table(saved(SALES.replace(old, new), "t.arff"), "price")
