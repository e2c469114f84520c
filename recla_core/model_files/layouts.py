"""Format 2: the name of each type of ours in a model file, and the names of its fields.

These names never change. When code moves, change the path. When an attribute is renamed, write
its field as ``stored=attribute``. A component's options are stored under their public names.
"""

from typing import NamedTuple


class Layout(NamedTuple):
    """Where a type is defined, and the attribute that holds each stored field."""

    path: str
    attributes: dict[str, str]
    has_options: bool


def _layout(path: str, fields: str, suffix: str, has_options: bool) -> Layout:
    pairs = (field.partition("=") for field in fields.split())
    return Layout(
        path, {name: attribute or name + suffix for name, _, attribute in pairs}, has_options
    )


def _value(path: str, fields: str) -> Layout:
    return _layout(path, fields, "", has_options=False)


def _component(path: str, fitted: str = "") -> Layout:
    """Describe what a user can configure. As in scikit-learn, its fitted attributes end in _."""
    return _layout(path, f"n_features_in feature_names_in {fitted}", "_", has_options=True)


_TABLE = "schema target_name reference"
_REGRESSOR = f"{_TABLE} calibration n_calibration_rows held_out set_calibration novelty"
_SCALED = "classes scaler model"
_ORDERED = "classes class_values shares_upto"

LAYOUTS = {
    # The estimators
    "ReclaRegressor": _component(
        "recla_core.regressor.ReclaRegressor",
        f"{_REGRESSOR} intervals target_classes encoder learner decoder blur "
        "trials best_trial baseline_score node_errors",
    ),
    "ReclaEnsemble": _component(
        "recla_core.ensemble.estimator.ReclaEnsemble",
        f"{_REGRESSOR} warp stack support seen crps members centres",
    ),
    "ThresholdClassifier": _component(
        "recla_core.threshold.classifier.ThresholdClassifier",
        f"{_TABLE} regressor encoder threshold curve calibration classes positive_index",
    ),
    "TargetCodec": _component("recla_core.codec.TargetCodec", "intervals limits"),
    # Columns
    "Column": _value("recla_core.data.columns.Column", "name kind categories"),
    "Encoder": _value("recla_core.data.encoding.Encoder", "features dense"),
    "Feature": _value("recla_core.data.encoding.Feature", "column kind constant means stand_ins"),
    "Scaler": _value(
        "recla_core.data.scaling.Scaler", "centre factor knee softness skewed floors steps"
    ),
    "Schema": _value("recla_core.data.schema.Schema", "columns named raw notation"),
    "FrameLayout": _value(
        "recla_core.explaining.cells.FrameLayout", "library names numeric categorical"
    ),
    "Reference": _value(
        "recla_core.explaining.reference.Reference", "rows weights layout findings"
    ),
    "Findings": _value(
        "recla_core.explaining.reference.Findings", "used steps_per_walk mean_effects"
    ),
    # The target and its distributions
    "Calibration": _value("recla_core.distributions.distribution.Calibration", "levels raw_levels"),
    "Classes": _value("recla_core.distributions.marginal.Classes", "marginal bounds cuts"),
    "Intervals": _value("recla_core.distributions.intervals.Intervals", "cuts"),
    "Marginal": _value("recla_core.distributions.marginal.Marginal", "values edges is_discrete"),
    "SetCalibration": _value("recla_core.distributions.sets.SetCalibration", "drops coverages"),
    "Trial": _value(
        "recla_core.search.trial.Trial",
        "splitter search intervals score fold_scores interval_errors "
        "complete seconds point setting failure interval_losses",
    ),
    # New rows
    "Backtest": _value(
        "recla_core.fitting.novelty.future.Backtest",
        "column n_origins figures position is_date period usual_width growth",
    ),
    "Novelty": _value(
        "recla_core.fitting.novelty.novelty.Novelty", "possible backtest unseen outside typed"
    ),
    "Outside": _value(
        "recla_core.fitting.novelty.features.Outside", "columns lows highs rises most"
    ),
    "Possible": _value("recla_core.fitting.novelty.widening.Possible", "bounds is_whole values"),
    "Unseen": _value("recla_core.fitting.novelty.features.Unseen", "keys further"),
    # Scorecards and trees
    "Bound": _value("recla_core.rules.card.Bound", "features low high"),
    "Card": _value("recla_core.rules.card.Card", "start terms totals probabilities"),
    "Ramp": _value("recla_core.rules.card.Ramp", "feature start stop"),
    "Term": _value("recla_core.rules.card.Term", "factors points per n_rows"),
    "Spread": _value("recla_builtin.learners.scorecard.spread.Spread", "totals misses boundaries"),
    "TreeNodes": _value(
        "recla_core.rules.tree_nodes.TreeNodes", "left right feature threshold probabilities n_rows"
    ),
    "Trees": _value(
        "recla_builtin.trees.walking.Trees", "n_features roots left right feature threshold"
    ),
    "VotingTrees": _value("recla_builtin.trees.voting.VotingTrees", "trees shares"),
    # The ensemble
    "BaseModel": _value(
        "recla_core.ensemble.base_models.BaseModel", "name classes refit fits pooled gives_std"
    ),
    "Centring": _value(
        "recla_core.ensemble.centring.Centring",
        "origin weights centre_range mean_disagreement scale_coefficients mean_stds",
    ),
    "Inputs": _value("recla_core.ensemble.inputs.Inputs", "encoder kept latest"),
    "SeenRows": _value("recla_core.ensemble.seen.SeenRows", "keys positions agreement"),
    "Stack": _value(
        "recla_core.ensemble.stack.Stack",
        "reach fold_inputs models centring inputs residual shares shrinkage",
    ),
    "Support": _value("recla_core.ensemble.support.Support", "possible lower upper"),
    "Tail": _value("recla_core.ensemble.outliers.Tail", "share quantiles"),
    "Warp": _value("recla_core.ensemble.warp.Warp", "origin unit knots shifts"),
    # Thresholds
    "Costs": _component("recla_core.threshold.objectives.Costs"),
    "LeastRecall": _component("recla_core.threshold.objectives.LeastRecall"),
    "LeastSquaresRegressor": _component(
        "recla_core.threshold.linear.LeastSquaresRegressor", "coef intercept"
    ),
    "ScoreCalibration": _value(
        "recla_core.threshold.calibration.ScoreCalibration", "curve threshold n_rows"
    ),
    "ThresholdCurve": _value(
        "recla_core.threshold.curve.ThresholdCurve", "scores true_positives false_positives"
    ),
    # Splitters, searches, evaluators and decoders
    "ep": _component("recla_builtin.splitters.equal.equal_probability"),
    "ew": _component("recla_builtin.splitters.equal.equal_width"),
    "km": _component("recla_builtin.splitters.kmeans.k_means"),
    "ini": _component("recla_builtin.searches.IncrementallyImprove"),
    "vni": _component("recla_builtin.searches.VaryNumberOfIntervals"),
    "cv": _component("recla_builtin.evaluators.CrossValidation"),
    "holdout": _component("recla_builtin.evaluators.Holdout"),
    "race": _component("recla_builtin.evaluators.Race"),
    "repeated_cv": _component("recla_builtin.evaluators.RepeatedCrossValidation"),
    "time_series": _component("recla_builtin.evaluators.TimeSeries"),
    "empirical": _component("recla_builtin.decoders.empirical"),
    "kernel": _component("recla_builtin.decoders.kernel"),
    "uniform": _component("recla_builtin.decoders.uniform"),
    # Learners
    "boosting": _component(
        "recla_builtin.learners.boosting.Boosting", f"{_ORDERED} cuts estimator"
    ),
    "forest": _component("recla_builtin.learners.forest.Forest", "classes model"),
    "knn": _component(
        "recla_builtin.learners.neighbours.NearestNeighbours", f"{_SCALED} rows weights"
    ),
    "lda": _component("recla_builtin.learners.class_sums.LinearDiscriminant", _SCALED),
    "linear": _component("recla_builtin.learners.class_sums.IndicatorRegression", _SCALED),
    "logistic": _component("recla_builtin.learners.logistic.Logistic", _SCALED),
    "mlp": _component(
        "recla_builtin.learners.mlp.OrdinalNetwork", f"{_ORDERED} cuts scaler layers"
    ),
    "naive_bayes": _component("recla_builtin.learners.class_sums.NaiveBayes", _SCALED),
    "ordinal_forest": _component(
        "recla_builtin.learners.ordinal_forest.OrdinalForest", f"{_ORDERED} model"
    ),
    "scorecard": _component(
        "recla_builtin.learners.scorecard.classifier.Scorecard", "classes card spread"
    ),
    "tree": _component("recla_builtin.learners.tree.OrdinalTree", "classes model"),
    "LogisticBoosting": _component(
        "recla_builtin.learners.boosting.LogisticBoosting", "classes model"
    ),
    "OneModelPerCut": _component(
        "recla_builtin.learners.reductions.OneModelPerCut", f"{_ORDERED} cuts estimators"
    ),
    "ThresholdAsFeature": _component(
        "recla_builtin.learners.reductions.ThresholdAsFeature", f"{_ORDERED} cuts estimator"
    ),
    # Regressors
    "boosted_trees": _component(
        "recla_builtin.regressors.boosted_trees.BoostedTrees", "contrasts origin trees values"
    ),
    "gaussian_process": _component(
        "recla_builtin.regressors.gaussian_process.estimator.GaussianProcess",
        "scaler origin unit scatter columns posterior",
    ),
    "ridge": _component(
        "recla_builtin.regressors.ridge.AdaptiveRidge", "scaler origin unit means coef"
    ),
    "Contrasts": _value(
        "recla_builtin.regressors.contrasts.Contrasts", "scaler first second signs"
    ),
    "Pieces": _value("recla_builtin.regressors.gaussian_process.space.Pieces", "knots means"),
    "Posterior": _value(
        "recla_builtin.regressors.gaussian_process.posterior.Posterior",
        "space warped noises coefficients leftovers n_neighbours",
    ),
    "Space": _value(
        "recla_builtin.regressors.gaussian_process.space.Space",
        "pieces heights maps trend variances noise",
    ),
}
