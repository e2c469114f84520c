"""Rules, the inputs to try them on, and the rules that all kinds of component share."""

import copy
import pickle
import textwrap
import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal

import attrs
import numpy as np

from recla_core.arrays import Floats
from recla_core.hooks.errors import ComponentError

TOLERANCE = 1e-4  # Loose enough for a model that works in float32.

Case = dict[str, Any]
"""One input: the keyword arguments of a rule's `verify`."""

Run = Callable[..., Any]
"""Uses a component on a case, and returns its answer as an array or a list of arrays."""


class ConformanceError(AssertionError):
    """A component breaks a rule of its contract."""


class NotApplicable(Exception):
    """The rule is about an optional part that the component lacks."""


@attrs.frozen
class Check:
    """A rule, which holds if ``verify(component, **case)`` raises for none of the cases."""

    name: str
    rule: str
    verify: Callable[..., object]
    cases: Sequence[Case]


@attrs.frozen
class Outcome:
    """How a component fared on one rule.

    Attributes
    ----------
    name, rule : str
        The rule's short name, and the rule as a sentence.
    status : {"passed", "failed", "skipped"}
    detail : str
        What went wrong, or why the rule was skipped.
    case : dict
        The input that broke the rule, in full.
    """

    name: str
    rule: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""
    case: Case = attrs.field(factory=dict, eq=False, repr=False)

    def __str__(self) -> str:
        if self.status != "failed":
            return f"{self.name}: {self.status}. {self.detail}".rstrip()
        inputs = "\n".join(f"{name} = {show(value)}" for name, value in self.case.items())
        return (
            f"Rule {self.name!r}: {self.rule}\n"
            f"  Input:   {textwrap.indent(inputs, ' ' * 11).lstrip()}\n"
            f"  Problem: {self.detail}"
        )


def run_each(checks: Iterable[Check], component: Any, skip: Collection[str]) -> list[Outcome]:
    """Try each rule. If the first fails, on ordinary input, the rest would only repeat it."""
    outcomes: list[Outcome] = []
    for check in checks:
        if check.name in skip:
            outcomes.append(Outcome(check.name, check.rule, "skipped", "As asked."))
        elif outcomes and outcomes[0].status == "failed":
            outcomes.append(Outcome(check.name, check.rule, "skipped", "The first rule failed."))
        else:
            outcomes.append(_try(check, component))
    return outcomes


def _try(check: Check, component: Any) -> Outcome:
    for case in check.cases:
        try:
            with warnings.catch_warnings(action="ignore"):
                check.verify(copy.deepcopy(component), **copy.deepcopy(case))
        except NotApplicable as reason:
            return Outcome(check.name, check.rule, "skipped", str(reason))
        except (Exception, SystemExit) as error:
            explains = isinstance(error, ConformanceError | ComponentError)
            detail = str(error) if explains else f"{type(error).__name__}: {error}"
            return Outcome(check.name, check.rule, "failed", detail, case)
    return Outcome(check.name, check.rule, "passed")


def expect(condition: object, problem: str) -> None:
    """Break the current rule unless `condition` holds."""
    if not condition:
        raise ConformanceError(problem)


def expect_same(first: Any, second: Any, occasion: str, what: str = "") -> None:
    """Break the current rule unless two answers are equal, to within rounding."""
    for a, b in zip(_parts(first), _parts(second), strict=False):
        same = np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-9, atol=1e-12)
        expect(same, f"It gave {what}{show(a)}, but {occasion} it gave {show(b)}.")
    counts = len(_parts(first)), len(_parts(second))
    expect(counts[0] == counts[1], f"It gave {counts[0]} answers, but {occasion} {counts[1]}.")


def expect_close(first: Floats, second: Floats, occasion: str, scale: float = 1.0) -> None:
    """Break the current rule unless each row gets nearly the same answer twice."""
    misses = np.abs(first - second).reshape(len(first), -1).max(axis=1)
    row = misses.argmax()
    expect(
        misses[row] <= TOLERANCE * scale,
        f"A row got {show(first[row])}, but {show(second[row])} {occasion}.",
    )


def _parts(answer: Any) -> list[Any]:
    return answer if isinstance(answer, list) else [answer]


def show(value: Any) -> str:
    """Write a value on one line, with the middle of a long array left out."""
    if not isinstance(value, np.ndarray):
        return repr(value.item() if isinstance(value, np.generic) else value)
    text = np.array2string(
        value,
        separator=", ",
        threshold=24,
        edgeitems=2,
        formatter={"float_kind": _number, "int": str},
    )
    return " ".join(text.split()) + (f", of shape {value.shape}" if "..." in text else "")


def _number(value: Any) -> str:
    return f"{value:.17g}" if 1e6 <= abs(value) < 1e17 else f"{value:.6g}"


def shared_checks(run: Run, cases: Sequence[Case]) -> list[Check]:
    """Return the rules on determinism, pickling and mutation, for any kind of component."""

    def repeats(component: Any, **case: Any) -> None:
        first = run(component, **copy.deepcopy(case))
        for _ in range(2):
            expect_same(first, run(component, **copy.deepcopy(case)), "on another run")

    def pickles(component: Any, **case: Any) -> None:
        restored = unpickled(component)
        first = run(component, **copy.deepcopy(case))
        if _is_repeatable(repeats, component, case):
            expect_same(first, run(restored, **case), "after pickling")

    def leaves_input_alone(component: Any, **case: Any) -> None:
        before = copy.deepcopy(case)
        arrays = {name: value for name, value in case.items() if isinstance(value, np.ndarray)}
        for writeable in (True, False):
            for array in arrays.values():
                array.flags.writeable = writeable
            run(component, **case)
            for name, array in arrays.items():
                expect(np.array_equal(array, before[name]), f"It changed {name} to {show(array)}.")

    return [
        Check(
            "determinism",
            "The same input gives the same answer. Randomness comes from random_state.",
            repeats,
            cases,
        ),
        Check("pickling", "It gives the same answer after pickling.", pickles, cases),
        Check("mutation", "It only reads its input.", leaves_input_alone, cases),
    ]


def _is_repeatable(repeats: Run, component: Any, case: Case) -> bool:
    """Keep a random component from being blamed on pickling too."""
    try:
        repeats(component, **case)
    except ConformanceError:
        return False
    return True


def unpickled(component: Any) -> Any:
    """Return a copy made by pickling."""
    try:
        return pickle.loads(pickle.dumps(component))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ConformanceError(
            f"It can't be pickled: {error}. Define it at the top level of a module, and keep "
            "lambdas, open files and locks out of it."
        ) from error
