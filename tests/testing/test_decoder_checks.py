import numpy as np
import pytest

from recla_core import Distribution
from recla_core.testing import check_decoder, run_checks


@pytest.mark.parametrize("name", ["empirical", "uniform", "kernel"])
def test_the_built_in_decoders_pass(name):
    check_decoder(name)


def gives_means(probabilities, classes):
    return probabilities @ classes.means


def reverses(probabilities, classes):
    return Distribution.from_histogram(probabilities[:, ::-1], classes.limits)


def pads_by_one(probabilities, classes):
    edges = np.r_[classes.values[0] - 1, classes.cuts, classes.values[-1] + 1]
    return Distribution.from_histogram(probabilities, edges)


def smooths_by_the_batch(probabilities, classes):
    return Distribution.from_histogram(probabilities + probabilities.mean(0) / 9, classes.limits)


@pytest.mark.parametrize(
    ("decoder", "rule"),
    [
        (gives_means, "ordinary"),
        (reverses, "order"),
        (pads_by_one, "units"),
        (smooths_by_the_batch, "one_row"),
    ],
)
def test_a_fault_breaks_its_own_rule_alone(decoder, rule):
    outcomes = run_checks("decoder", decoder, skip=["pickling"])
    assert [each.name for each in outcomes if each.status == "failed"] == [rule]
