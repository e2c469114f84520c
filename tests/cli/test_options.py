import pytest

from recla_core.cli.options import component, parse


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x", {}),
        ("x,a=9,b=1e-3", {"a": 9, "b": 0.001}),
        ("x, a = (64, 32), b=[1,2]", {"a": (64, 32), "b": [1, 2]}),
        ("x,a=true,b=None,c=minmax,d='7'", {"a": True, "b": None, "c": "minmax", "d": "7"}),
        ("x,inner__a=print(1)", {"inner__a": "print(1)"}),
    ],
)
def test_values_are_read_as_python_reads_them_or_stay_text(text, options):
    assert parse(text) == ("x", options)


def test_options_reach_estimators_and_plain_objects():
    assert component("learner", "knn") == "knn"
    assert component("learner", "knn,n_neighbors=9").n_neighbors == 9
    assert component("search", "vni,patience=7").patience == 7


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("knn,9", "Write it as"),
        ("n_neighbors=9", "Write it as"),
        ("knn,n_neighbors=", "Write it as"),
        ("knn,n_neighbors=1,n_neighbors=2", "twice"),
        ("knn,k=9", "n_neighbors"),
    ],
)
def test_a_mistake_shows_the_way_out(text, words):
    with pytest.raises(ValueError, match=words):
        component("learner", text)
