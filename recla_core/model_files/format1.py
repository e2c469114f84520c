"""Read format 1, which held each object's attributes as they were in version 0.1.0.

Each object becomes a record of format 2, from the inside out. The scikit-learn objects that
built-in components held are read as plain attributes, and never built.
"""

import inspect
import json
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from recla_core.distributions.marginal import FEW_VALUES
from recla_core.model_files.layouts import LAYOUTS
from recla_core.model_files.records import definition, from_record

Node = dict[str, Any]
Old = dict[str, Any]
"""An object's attributes. The objects among them are converted already."""

HISTOGRAM_CENTRE = "histogram_boosting"
"""The name of the recipes' own scikit-learn centre. A user's centre had its class's name."""


def converting(node: Node) -> Node:
    """Rewrite skops's description of one of our objects as a call of `convert`."""
    if node["__module__"] != "recla":
        return node
    name, state = node["__class__"], node.get("content") if "Object" in node["__loader__"] else None
    is_our_centre = name == "Voter" and _text(state, "name") == HISTOGRAM_CENTRE
    if state and (is_our_centre or name in ("boosting", "forest", "logistic")):
        fitted = {k: v for k, v in state["content"].items() if k[-1] == "_" or k == "fits"}
        state["content"] |= json.loads(json.dumps(fitted), object_hook=_as_attributes)
    arguments = _node("tuple", "TupleNode", [_json(name), state or _json({})])
    call = {"__module__": __name__, "__class__": "convert", "content": arguments}
    return node | call | {"__loader__": "ConstructorFromReduceNode"}


def convert(name: str, old: Old) -> Any:
    """Return today's object for one that format 1 stored."""
    return _CONVERTERS.get(name, partial(_made, name))(old)


def _text(state: Any, key: str) -> str:
    return json.loads(state["content"][key]["content"])


def _node(kind: str, loader: str, content: Any) -> Node:
    return {"__module__": "builtins", "__class__": kind, "__loader__": loader, "content": content}


def _json(value: Any) -> Node:
    return _node("str", "JsonNode", json.dumps(value)) | {"is_json": True}


def _as_attributes(node: Node) -> Node:
    if not str(node.get("__module__")).startswith("sklearn."):
        return node
    return node.get("content") or _json(None)


def _made(name: str, old: Old, /, **new: Any) -> Any:
    """Build from the old attributes that are still fields or options, and from `new` fields."""
    layout, kind = LAYOUTS[name], definition(name)
    if not isinstance(kind, type):
        return kind
    options = inspect.signature(kind).parameters if layout.has_options else ()
    fields = {key.removesuffix("_"): each for key, each in old.items() if key not in options}
    content = {
        "parameters": {key: each for key, each in old.items() if key in options},
        "fitted": {key: each for key, each in (fields | new).items() if key in layout.attributes},
    }
    return from_record(name, content)


# The estimators


def _estimator(name: str, old: Old, **new: Any) -> Any:
    if "schema_" not in old:  # Not fitted: it is another estimator's parameter.
        return _made(name, old)
    schema = old["schema_"].with_notation(old.get("notation_", {}))
    model = _made(name, old, schema=schema, reference=None, **new)
    attached = (key for key in old if not hasattr(model, key) and key != "recall_")
    vars(model).update({key: old[key] for key in attached})
    return model


def _regressor(name: str, old: Old, **new: Any) -> Any:
    sets = _made("SetCalibration", {})
    return _estimator(name, old, held_out=None, set_calibration=sets, novelty=None, **new)


def _ensemble(old: Old) -> Any:
    if "stack_" not in old:
        return _made("ReclaEnsemble", old)
    stack, support = old["stack_"], _made("Support", {}, possible=old["support_"])
    parts = {"warp": stack["warp"], "stack": _made("Stack", stack, models=stack["voters"])}
    return _regressor("ReclaEnsemble", old, support=support, seen=old["recall_"], **parts)


def _threshold_classifier(old: Old) -> Any:
    calibration = None
    if (curve := old.get("curve_")) is not None:
        # The number of rows wasn't kept. Without weights it is the total, and never below this.
        n_rows = max(len(curve.scores), round(curve.total))
        calibration = definition("ScoreCalibration").of(curve, old["threshold_"], n_rows)
    return _estimator("ThresholdClassifier", old, calibration=calibration)


def _classes(old: Old) -> Any:
    values, starts = old["marginal"].values, old["bounds"][1:-1]
    return _made("Classes", old, cuts=values[starts - 1] / 2 + values[starts] / 2)


def _base_model(old: Old) -> Any:
    fits = old["fits"]
    if old["name"] == HISTOGRAM_CENTRE:
        fits = tuple((_histogram_centre(model), seen) for model, seen in fits)
    return _made("BaseModel", old, fits=fits, pooled=True)


def _standardiser(old: Old) -> Any:
    return _made(
        "Scaler", old, centre=old["origin"], factor=1 / old["unit"], knee=3.0, softness=1.0
    )


# Learners and regressors, which may not be fitted


def _if_fitted(name: str, sign: str, fields: Callable[[Old], Old]) -> Callable[[Old], Any]:
    return lambda old: _made(name, old, **(fields(old) if sign in old else {}))


def _logistic(old: Old) -> Old:
    coef, intercept = old["model_"]["coef_"], old["model_"]["intercept_"]
    if len(coef) == 1:  # Two classes had one row.
        coef, intercept = np.r_[0 * coef, coef], np.r_[0, intercept]
    return {"model": (coef, intercept, int(np.max(old["model_"]["n_iter_"])))}


def _network(old: Old) -> Old:
    numbers = {"centre": old["origin_"], "factor": 1 / old["unit_"], "knee": 0.0, "softness": 2.0}
    return {"scaler": _made("Scaler", numbers)}


def _forest(old: Old) -> Old:
    states = [each["tree_"] for each in old["model_"]["estimators_"]]
    names = ("left_child", "right_child", "feature", "threshold")
    trees = _joined([_splits(*(state["nodes"][n] for n in names)) for state in states], old)
    shares = np.vstack([state["values"][:, 0] for state in states]) * (trees.left == -1)[:, None]
    return _voting(trees, sparse.csr_array(shares), old)


def _ordinal_forest(old: Old) -> Old:
    return _voting(_joined(old["trees_"], old), old["leaf_shares_"] * len(old["trees_"]), old)


def _voting(trees: Any, shares: Any, old: Old) -> Old:
    unscaled = _in_raw_units(trees, old["scaler_"])
    return {"model": _made("VotingTrees", {}, trees=unscaled, shares=shares)}


def _boosting(old: Old) -> Old:
    inner = old["estimator_"]
    fields = {key: inner[key] for key in ("classes_", "n_features_in_")}
    return {"estimator": _made("LogisticBoosting", fields, model=_histogram_trees(inner))}


def _histogram_centre(old: Old) -> Any:
    fields = dict(zip(("origin", "trees", "values"), _histogram_trees(old), strict=True))
    return _made("boosted_trees", fields, n_features_in=old["n_features_in_"], contrasts=None)


def _histogram_trees(old: Old) -> tuple[float, Any, Any]:
    """Return the start, the trees and the nodes' values of scikit-learn's histogram boosting."""
    tables, splits = [predictor["nodes"] for [predictor] in old["_predictors"]], []
    for nodes in tables:
        children = np.where(nodes["is_leaf"], -1, np.array([nodes["left"], nodes["right"]], int))
        splits.append(_splits(*children, nodes["feature_idx"], nodes["num_threshold"]))
    values = np.concatenate([nodes["value"] for nodes in tables])
    return old["_baseline_prediction"].item(), _joined(splits, old), values


def _boosted_trees(old: Old) -> Old:
    if not old["unit_"]:  # A constant target grew no trees.
        leaf = _splits(*np.full((3, 1), -1), np.zeros(1))
        return {"contrasts": None, "trees": _joined([leaf], old), "values": np.zeros(1)}
    children = old["children_"].reshape(-1, 2).T
    children = np.where(children == np.arange(children.shape[1]), -1, children)  # Leaves looped.
    indices = (each.astype(np.int32) for each in (old["roots_"], *children, old["columns_"]))
    scaled = definition("Trees")(old["n_features_in_"], *indices, old["thresholds_"])
    trees = _in_raw_units(scaled, old["standardiser_"])
    return {"contrasts": None, "trees": trees, "values": old["unit_"] * old["values_"]}


def _process(old: Old) -> Old:
    """Express the old process as today's exact one, with each column's warp a straight line."""
    if "points_" not in old:
        return {"scaler": old["standardiser_"]}
    (n_rows, width), (rough, smooth, constant) = old["points_"].shape, old["variances_"]
    space = {
        "pieces": _made(
            "Pieces", {}, knots=np.tile([0.0, 1], (width, 1)), means=np.zeros((width, 1))
        ),
        "heights": np.outer(old["scales_"], [1, 0, 0])[..., None],
        "maps": np.array([np.eye(width)] * 2),
        "trend": np.zeros(width),
        "variances": np.array([rough, 0, smooth, constant]),
        "noise": 0.0,  # It wasn't kept, and the mean doesn't need it.
    }
    solved = {"warped": old["points_"], "noises": np.zeros(n_rows), "leftovers": None}
    posterior = _made("Posterior", old | solved, space=_made("Space", space), n_neighbours=n_rows)
    fields = {"columns": np.arange(width), "scatter": 0.0, "posterior": posterior}
    return fields | {"scaler": old["standardiser_"]}


def _splits(*arrays: Any) -> SimpleNamespace:
    names = ("left", "right", "feature", "threshold")
    return SimpleNamespace(**dict(zip(names, arrays, strict=True)))


def _joined(splits: list[Any], old: Old) -> Any:
    return definition("Trees").join(splits, old["n_features_in_"])


def _in_raw_units(trees: Any, scaler: Any) -> Any:
    """Find, by bisection, the greatest number that each split sent left once scaled and cast."""
    inner = np.flatnonzero(trees.left != -1)
    columns = trees.feature[inner]
    skewed = np.flatnonzero(np.isin(columns, scaler.skewed))
    which = scaler.skewed.searchsorted(columns[skewed])
    by_node = attrs.evolve(
        scaler,
        centre=scaler.centre[columns],
        factor=scaler.factor[columns],
        skewed=skewed,
        floors=scaler.floors[which],
        steps=scaler.steps[which],
    )

    def number(rank: Any) -> Any:  # Floats are in the order of their bits.
        return np.copysign(np.abs(rank).view(float), rank)

    high = np.full(len(inner), np.array(np.inf).view(np.int64))
    low = -high
    with np.errstate(all="ignore"):
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            scaled = by_node.transform(number(middle)[None])[0].astype(np.float32)
            goes_left = scaled <= trees.threshold[inner]
            low, high = np.where(goes_left, middle, low), np.where(goes_left, high, middle)
    threshold = np.zeros(len(trees.left))
    threshold[inner] = number(low)
    return attrs.evolve(trees, threshold=threshold)


_CONVERTERS: dict[str, Callable[[Old], Any]] = {
    "ReclaRegressor": partial(_regressor, "ReclaRegressor", decoder="empirical", node_errors=None),
    "ReclaEnsemble": _ensemble,
    "ThresholdClassifier": _threshold_classifier,
    "Classes": _classes,
    "Marginal": lambda old: _made("Marginal", old, is_discrete=len(old["values"]) <= FEW_VALUES),
    "Stack": dict,  # The ensemble takes it apart.
    "Voter": _base_model,
    "Centring": lambda old: _made(
        "Centring", old, centre_range=old["bulk"], mean_disagreement=old["usual_doubt"]
    ),
    "Recall": lambda old: _made("SeenRows", old, agreement=old["trust"]),
    "Standardiser": _standardiser,
    "ini": lambda old: _made("ini", old | {"error": "mean"}),
    "boosting": _if_fitted("boosting", "estimator_", _boosting),
    "forest": _if_fitted("forest", "model_", _forest),
    "logistic": _if_fitted("logistic", "model_", _logistic),
    "mlp": lambda old: _if_fitted("mlp", "unit_", _network)(old | {"labels": "hard"}),
    "ordinal_forest": _if_fitted("ordinal_forest", "trees_", _ordinal_forest),
    "AdaptiveRidge": _if_fitted("ridge", "unit_", lambda old: {"scaler": old["standardiser_"]}),
    "BoostedTrees": _if_fitted("boosted_trees", "unit_", _boosted_trees),
    "GaussianProcess": _if_fitted("gaussian_process", "unit_", _process),
}
