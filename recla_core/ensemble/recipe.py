"""The ensemble's components, checked and ready to fit."""

from collections.abc import Callable
from typing import Any

import attrs
from sklearn.base import BaseEstimator, is_classifier, is_regressor

from recla_core.hooks.components import label, resolve, resolve_all
from recla_core.hooks.contracts import Learner, Regressor
from recla_core.search.splitting import NamedSplitter


@attrs.frozen
class Recipe:
    """Classifiers and regressors by name, the classifier of the residual, and the splitter."""

    members: dict[str, Learner]
    centres: dict[str, Regressor]
    residual: Learner
    splitter: NamedSplitter

    @classmethod
    def of(cls, choice: Callable[[str], Any]) -> "Recipe":
        """Resolve the names and objects that `choice` gives for each parameter."""
        members = resolve_all("learner", choice("members"), may_be_empty=True)
        centres = resolve_all("regressor", choice("centres"), may_be_empty=True)
        residual, splitter = resolve("learner", choice("residual")), choice("splitter")
        if not members and not centres:
            raise ValueError("members and centres are both empty. Give at least one of either.")
        for each in (*members.values(), residual):
            if isinstance(each, BaseEstimator) and is_regressor(each):
                raise TypeError(f"A member must be a classifier. Pass {each!r} among the centres.")
        for each in centres.values():
            if isinstance(each, BaseEstimator) and is_classifier(each):
                raise TypeError(
                    f"A centre must be a scikit-learn regressor. Pass {each!r} among the members."
                )
        named = NamedSplitter(label("splitter", splitter), resolve("splitter", splitter))
        return cls(members, centres, residual, named)
