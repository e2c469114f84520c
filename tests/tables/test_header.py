"""Which row names the columns, and files in which none does."""

import pytest

from recla_core import ReclaRegressor, TableWarning, predict_table, read_table
from recla_core.tables.reading import read_for_fit

pytestmark = pytest.mark.filterwarnings("error")

SHELLS = "M,0.4,15\nF,0.5,7\nM,0.6,9\n"


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "   "])
def test_a_file_without_a_header_keeps_its_first_row(saved, separator):
    table = read_table(saved(SHELLS.replace(",", separator)), -1, header=False)
    assert table.columns == ["x0", "x1", "x2"]
    assert table.rows() == [("M", 0.4, 15), ("F", 0.5, 7), ("M", 0.6, 9)]


@pytest.mark.parametrize("target", [-1, None, "rings"])
@pytest.mark.parametrize("text", [SHELLS, "1,2\n3,4\n5,x\n", "a,?,1\nb,2,3\n", "a,b\na,c\n"])
def test_data_never_becomes_the_header(saved, text, target):
    with pytest.raises((ValueError, LookupError), match="--no-header, or header=False"):
        read_table(saved(text), target)


def test_names_that_are_numbers_need_a_word_beside_them_or_the_users_say(saved):
    assert read_table(saved("0,1,y\n5,6,7\n"), -1).columns == ["0", "1", "y"]
    assert read_table(saved("2019,2020\n5,6\n"), -1, header=True).columns == ["2019", "2020"]


def test_aligned_numbers_may_end_in_a_tab_and_a_quoted_name(saved):
    path = saved('18.0   8   3504.\t"ford, gt"\n15.0  12   ?    \t"fiat 128"\n', "cars.data")
    assert read_table(path, 0, header=False).rows() == [
        (18, 8, 3504, "ford, gt"),
        (15, 12, None, "fiat 128"),
    ]


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_the_row_names_that_r_writes_are_left_out(saved, separator):
    path = saved('"x" "y"\n"1" 1.5 10\n"2" 2.5 20\n'.replace(" ", separator))
    with pytest.warns(TableWarning, match="row names|no name"):
        table = read_table(path, "y")
    assert (table.columns, table.rows()) == (["x", "y"], [(1.5, 10), (2.5, 20)])


@pytest.mark.parametrize("text", [",length,spam\n0,12,spam\n1,80,ham\n", ",spam\n0,spam\n1,ham\n"])
def test_a_value_that_is_the_targets_name_is_no_header(saved, text):
    with pytest.warns(TableWarning, match="no name"):
        table = read_table(saved(text), "spam", categorical="spam")
    assert table["spam"].to_list() == ["spam", "ham"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("floor area\n1.5\n", "Floor area"),
        ("x;price, EUR\n2;1,5\n", "price, EUR"),
        ('x,"a;b"\n2,1.5\n', "a;b"),
        ("owner's age,y\nit's 'old',1.5\n", "y"),
    ],
)
def test_marks_inside_a_name_are_not_the_separator(saved, text, target):
    assert read_table(saved(text), target)[target].to_list() == [1.5]


def test_two_features_of_one_name_are_both_kept(saved):
    table = read_table(saved("x,x,x.1,x,y\n1,2,3,4,5\n"), "y")
    assert table.to_dicts() == [{"x": 1, "x.2": 2, "x.1": 3, "x.3": 4, "y": 5}]


def test_the_second_feature_of_one_name_is_found_again(saved):
    table = read_table(saved("x,x,y\n" + "1,0,0\n1,1,5\n" * 10), "y")
    model = ReclaRegressor("tree", "ep", n_intervals=2).fit(table.drop("y"), table["y"])
    assert predict_table(model, saved("x,x\n1,1\n1,0\n"))["prediction"].to_list() == [5, 0]


def test_new_rows_without_a_header_are_laid_out_as_at_the_fit_or_as_the_model(saved):
    path = saved("0,1,0,9\n5,0,1,9\n" * 10)
    X, y, _, notation = read_for_fit(path, "0", None, "x3", (), header=False)
    model = ReclaRegressor("tree", "ep", n_intervals=2).fit(X, y)
    model.notation_ = notation
    for text in ("0,0,1,9\n0,1,0,9\n", "0,1\n1,0\n"):
        assert predict_table(model, saved(text), header=False)["prediction"].to_list() == [5, 0]
    with pytest.raises(ValueError, match="exactly its 2 columns"):
        predict_table(model, saved("0,1,9\n"), header=False)
