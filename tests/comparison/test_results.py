import csv
from itertools import product
from math import exp

import numpy as np
import polars as pl
import pytest

from recla_core import Comparison
from recla_core.comparison.results import FOLD_COLUMNS
from recla_core.comparison.statistics import holm


def comparison_of(errors, methods="abc", tables=None, **details):
    """Give each error two folds, 1 below it and 1 above. None is a failure."""
    rows = [
        (table, method, fold, None, None, None, "It broke.")
        if error is None
        else (table, method, fold, error + 2 * fold - 1, 4, 0.5, None)
        for table, row in zip(tables or map(str, range(len(errors))), errors, strict=True)
        for method, error in zip(methods, row, strict=True)
        for fold in (0, 1)
    ]
    return Comparison(pl.DataFrame(rows, schema=FOLD_COLUMNS, orient="row"), **details)


# With a at 100 throughout, a pair's relative differences rank as they look.
WORKED = [
    (100, 101, 120),
    (100, 98, 130),
    (100, 103, 140),
    (100, 104, 150),
    (100, 105, 160),
    (100, 106, 170),
    (100, 107, 180),
    (100, 109, 108),
]


def test_ranks_and_friedman_match_arithmetic_by_hand():
    comparison = comparison_of(WORKED)
    # Six tables rank a, b, c; one b, a, c; one a, c, b. The ranks sum to 9, 16 and 23.
    assert comparison.ranks == {"a": 9 / 8, "b": 16 / 8, "c": 23 / 8}
    statistic = 12 / (8 * 3 * 4) * (9**2 + 16**2 + 23**2) - 3 * 8 * 4
    # With two degrees of freedom, the tail of chi-square is exp(-x / 2).
    assert comparison.friedman == pytest.approx((12.25, exp(-statistic / 2)))


def exact_p(losing_ranks):
    """Count the sign patterns of ranks 1 to 8 that are as lopsided."""
    sums = [np.dot(signs, range(1, 9)) for signs in product((0, 1), repeat=8)]
    return 2 * sum(total <= losing_ranks for total in sums) / 256


def test_wilcoxon_and_holm_match_counting_by_hand():
    # a loses to b by the second smallest margin, and b to c by the smallest.
    ab, ac, bc = exact_p(2), exact_p(0), exact_p(1)
    assert (ab, ac, bc) == (6 / 256, 2 / 256, 4 / 256)
    assert comparison_of(WORKED).pairs.rows() == [
        ("a", "b", 7, 1, ab, 2 * bc, True),  # 1 * ab is less, but Holm's values never fall.
        ("a", "c", 8, 0, ac, 3 * ac, True),
        ("b", "c", 7, 1, bc, 2 * bc, True),
    ]


def test_holm_keeps_the_order_and_stops_at_one():
    assert holm(np.array([0.6, 0.01, 0.7, 0.04])) == pytest.approx([1, 0.04, 1, 0.12])


def test_a_tables_unit_changes_no_test():
    scaled = np.array(WORKED, dtype=float)
    scaled[[1, 7]] *= 1e6
    assert comparison_of(scaled).pairs.equals(comparison_of(WORKED).pairs)


def test_errors_have_a_mean_and_a_spread():
    comparison = comparison_of([(10, 20), (80, 10)], "ab")
    assert comparison.errors.row(1) == ("0", "b", 20, pytest.approx(2**0.5))
    assert comparison.relative_errors == pytest.approx({"a": 8**0.5, "b": 2**0.5})


@pytest.mark.filterwarnings("error")
def test_equal_methods_share_a_rank_and_do_not_differ():
    comparison = comparison_of([(0, 0, 0)] * 8)
    assert comparison.ranks == dict.fromkeys("abc", 2)
    assert comparison.friedman.p_value == 1
    assert comparison.pairs["p_holm"].to_list() == [1, 1, 1]
    assert "0 of 3 pairs" in str(comparison)


@pytest.mark.parametrize(("methods", "needed"), [("ab", 6), ("abc", 7), ("abcde", 9)])
def test_it_says_so_exactly_when_a_steady_winner_could_not_be_found(methods, needed):
    errors = [[10 + rank * (table + 1) for rank in range(len(methods))] for table in range(needed)]
    enough, too_few = comparison_of(errors, methods), comparison_of(errors[1:], methods)
    assert enough.pairs["differ"].all() and not enough.notes
    assert not too_few.pairs["differ"].any()
    assert f"Too few tables for a test of the pairs: on {needed - 1} tables" in str(too_few)
    assert f"It takes {needed}." in str(too_few)


def test_a_few_tables_get_ranks_but_no_p_values():
    comparison = comparison_of(WORKED[:3])
    assert list(comparison.ranks) == ["a", "b", "c"]
    assert comparison.friedman is None
    assert comparison.pairs.is_empty()


def test_failures_leave_out_a_method_or_a_table_and_say_so():
    comparison = comparison_of([(1, 2, 3), (None, None, None), (None, 2, 3)])
    assert comparison.ranks == {"b": 1, "c": 2}
    assert comparison.notes[:2] == [
        "Failures leave the table '1' out of ranks and tests.",
        "Failures leave the method 'a' out of ranks and tests.",
    ]
    assert "- Method a on 2, in 2 folds: It broke." in str(comparison)


def test_there_is_a_report_even_if_everything_failed():
    comparison = comparison_of([(None, None, None)])
    assert comparison.ranks == {}
    assert str(comparison).count("It broke.") == 3


def test_the_files_hold_the_errors_versions_and_seeds(tmp_path):
    details = {"seed": 7, "method_seeds": {"b": 3}, "versions": {"recla": "9.9"}}
    comparison = comparison_of([(10, 20)], "ab", ["auto_mpg"], **details)
    comparison.to_csv(tmp_path / "a.csv")
    comparison.to_markdown(tmp_path / "a.md")
    last = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))[-1]
    expected = {"error": "21.0", "seed": "7", "method_seed": "3", "versions": "recla 9.9"}
    assert expected.items() <= last.items()
    text = (tmp_path / "a.md").read_text(encoding="utf-8")
    assert "| auto_mpg | **10.00** ± 1.41 | 20.00 ± 1.41 |" in text
    assert "Seed: 7; 3 for b. Versions: recla 9.9." in text


def test_names_stay_text(tmp_path):
    comparison = comparison_of([(1, 2)], ["=1+1", "<b>|_x_\n"], ["![a](b)"])
    assert r"&lt;b>\|\_x\_\\n" in str(comparison)
    assert r"!\[a\](b)" in str(comparison)
    comparison.to_csv(tmp_path / "a.csv")
    assert ",'=1+1," in (tmp_path / "a.csv").read_text()


def test_coverage_ranks_by_its_distance_from_the_level():
    comparison = comparison_of([(0.5, 0.88, 1.0)], metric="coverage", ideals={"coverage": 0.9})
    assert comparison.ranks == {"b": 1, "c": 2, "a": 3}
    assert "**0.8800**" in str(comparison) and "nearest to 0.9 is best" in str(comparison)


def test_latex_has_the_errors_and_ranks_and_keeps_names_as_text(tmp_path):
    comparison = comparison_of([(-10, 20, None)], ["k=9%", r"\input{x}", "c"], ["[a_b]&"])
    comparison.to_latex(tmp_path / "a.tex")
    lines = (tmp_path / "a.tex").read_text().splitlines()
    assert lines[4:11] == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"Table & k=9\% & \textbackslash{}input\{x\} & c \\",
        r"\midrule",
        r"{[}a\_b{]}\& & \textbf{$-$10.00} $\pm$ 1.41 & 20.00 $\pm$ 1.41 & failed \\",
        r"\midrule",
        r"Average rank & 1.00 & 2.00 &  \\",
    ]


def test_many_methods_go_down_the_page():
    comparison = comparison_of([range(10, 16)], "abcdef", ["t"])
    assert "| f     |     15.00 ± 1.41 |" in str(comparison)
    assert r"f & 15.00 $\pm$ 1.41 & 6.00 \\" in comparison.to_latex()


def test_a_tables_unit_changes_no_test_of_log_likelihoods():
    nll = np.log(WORKED)
    plain = comparison_of(WORKED)
    shifted = comparison_of(nll - np.arange(8)[:, None], metric="nll")
    assert shifted.pairs.equals(plain.pairs)
    assert shifted.relative_errors == pytest.approx(plain.relative_errors)
