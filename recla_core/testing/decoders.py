"""The rules for decoders."""

import numpy as np

from recla_core.arrays import Floats
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Marginal
from recla_core.hooks.contracts import Decoder
from recla_core.testing import inputs
from recla_core.testing.runner import Case, Check, expect, expect_close, shared_checks, show

LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]


def decoder_checks(decoder: Decoder) -> list[Check]:
    """List the rules. Each case has the training target, its cuts, and rows of probabilities."""

    def case(y: Floats, n_classes: int = 4) -> Case:
        values = np.unique(y)
        starts = np.unique(np.arange(n_classes) * len(values) // n_classes)[1:]
        cuts = values[starts - 1] / 2 + values[starts] / 2
        mixed = np.random.default_rng(0).dirichlet(np.ones(len(cuts) + 1), 5)
        # The first rows are each sure of one class.
        return {"y": y, "cuts": cuts, "probabilities": np.r_[np.eye(len(cuts) + 1), mixed]}

    cases = {name: [*map(case, targets)] for name, targets in inputs.targets(200).items()}
    usual = cases["ordinary"]
    few = [case(np.array([1.0, 2.0])), case(np.array([1.0, 2.0, 50.0])), case(usual[0]["y"], 1)]
    return [
        Check("ordinary", "It gives each row a distribution.", _quantiles, usual),
        Check("ties", "It takes a target with ties.", _quantiles, cases["ties"]),
        Check("constant", "It takes a constant target.", _quantiles, cases["constant"]),
        Check("few_rows", "It takes classes of one value, and a single class.", _quantiles, few),
        Check("signs", "It takes zeros and negative values.", _quantiles, cases["signs"]),
        Check("scales", "It takes tiny and huge values.", _quantiles, cases["scales"]),
        Check("units", "Its distributions scale with the target's unit.", _scales, usual),
        Check("order", "A higher class gives a higher median.", _orders, usual),
        Check("one_row", "A row gets the same answer alone as in a batch.", _one_row, usual),
        *shared_checks(_quantiles, usual),
    ]


def _quantiles(decoder: Decoder, y: Floats, cuts: Floats, probabilities: Floats) -> Floats:
    answer = decoder(probabilities, Marginal.of(y, None)[0].classes(cuts))
    expect(
        isinstance(answer, Distribution) and len(answer) == len(probabilities),
        f"It gave {show(answer)}, which is not a Distribution of {len(probabilities)} rows.",
    )
    quantiles = answer.quantile(LEVELS)
    expect(np.isfinite(quantiles).all(), f"Its quantiles are {show(quantiles)}.")
    return quantiles


def _scales(decoder: Decoder, y: Floats, cuts: Floats, probabilities: Floats) -> None:
    plain = _quantiles(decoder, y, cuts, probabilities.copy())
    for factor in inputs.FACTORS:
        scaled = _quantiles(decoder, y * factor, cuts * factor, probabilities.copy()) / factor
        expect_close(plain, scaled, f"in units {factor:.3g} times as small", y.std())


def _orders(decoder: Decoder, y: Floats, cuts: Floats, probabilities: Floats) -> None:
    medians = _quantiles(decoder, y, cuts, probabilities)[: len(cuts) + 1, LEVELS.index(0.5)]
    expect(
        (np.diff(medians) > 0).all(),
        f"Rows that are sure of each class in turn get the medians {show(medians)}.",
    )


def _one_row(decoder: Decoder, y: Floats, cuts: Floats, probabilities: Floats) -> None:
    alone = np.concatenate(
        [_quantiles(decoder, y, cuts, row[None].copy()) for row in probabilities]
    )
    expect_close(_quantiles(decoder, y, cuts, probabilities), alone, "on its own", y.std())
