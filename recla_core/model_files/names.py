"""The types that a model file may hold without the user's say, and what the file calls ours.

A name on the left is part of the file format, and never changes. When code moves, change its path
on the right. The attributes of these classes are part of the format too.
"""

OWN_TYPES = {
    "ReclaRegressor": "recla_core.regressor.ReclaRegressor",
    "Calibration": "recla_core.distributions.distribution.Calibration",
    "Classes": "recla_core.distributions.marginal.Classes",
    "Column": "recla_core.data.columns.Column",
    "Encoder": "recla_core.data.encoding.Encoder",
    "Feature": "recla_core.data.encoding.Feature",
    "Intervals": "recla_core.distributions.intervals.Intervals",
    "Marginal": "recla_core.distributions.marginal.Marginal",
    "Schema": "recla_core.data.schema.Schema",
    "TreeNodes": "recla_core.rules.tree_nodes.TreeNodes",
    "Trial": "recla_core.search.trial.Trial",
    # The ensemble
    "ReclaEnsemble": "recla_core.ensemble.estimator.ReclaEnsemble",
    "Stack": "recla_core.ensemble.stack.Stack",
    "BaseModel": "recla_core.ensemble.base_models.BaseModel",
    "Centring": "recla_core.ensemble.centring.Centring",
    "Inputs": "recla_core.ensemble.inputs.Inputs",
    "SeenRows": "recla_core.ensemble.seen.SeenRows",
    "Support": "recla_core.ensemble.support.Support",
    "Tail": "recla_core.ensemble.outliers.Tail",
    "Warp": "recla_core.ensemble.warp.Warp",
    "AdaptiveRidge": "recla_builtin.regressors.ridge.AdaptiveRidge",
    "BoostedTrees": "recla_builtin.regressors.boosted_trees.BoostedTrees",
    "GaussianProcess": "recla_builtin.regressors.gaussian_process.GaussianProcess",
    # Thresholds
    "ThresholdClassifier": "recla_core.threshold.classifier.ThresholdClassifier",
    "Costs": "recla_core.threshold.objectives.Costs",
    "LeastRecall": "recla_core.threshold.objectives.LeastRecall",
    "LeastSquaresRegressor": "recla_core.threshold.linear.LeastSquaresRegressor",
    "ThresholdCurve": "recla_core.threshold.curve.ThresholdCurve",
    # Splitters, searches and evaluators
    "ep": "recla_builtin.splitters.equal.equal_probability",
    "ew": "recla_builtin.splitters.equal.equal_width",
    "km": "recla_builtin.splitters.kmeans.k_means",
    "ini": "recla_builtin.searches.IncrementallyImprove",
    "vni": "recla_builtin.searches.VaryNumberOfIntervals",
    "cv": "recla_builtin.evaluators.CrossValidation",
    "holdout": "recla_builtin.evaluators.Holdout",
    "race": "recla_builtin.evaluators.Race",
    "repeated_cv": "recla_builtin.evaluators.RepeatedCrossValidation",
    "time_series": "recla_builtin.evaluators.TimeSeries",
    # Learners
    "boosting": "recla_builtin.learners.boosting.Boosting",
    "forest": "recla_builtin.learners.wrapped.Forest",
    "knn": "recla_builtin.learners.neighbours.NearestNeighbours",
    "lda": "recla_builtin.learners.class_sums.LinearDiscriminant",
    "linear": "recla_builtin.learners.class_sums.IndicatorRegression",
    "logistic": "recla_builtin.learners.logistic.Logistic",
    "mlp": "recla_builtin.learners.mlp.OrdinalNetwork",
    "naive_bayes": "recla_builtin.learners.class_sums.NaiveBayes",
    "ordinal_forest": "recla_builtin.learners.ordinal_forest.OrdinalForest",
    "tree": "recla_builtin.learners.tree.OrdinalTree",
    "OneModelPerCut": "recla_builtin.learners.reductions.OneModelPerCut",
    "Scaler": "recla_builtin.learners.scaling.Scaler",
    "ThresholdAsFeature": "recla_builtin.learners.reductions.ThresholdAsFeature",
}

SKLEARN_TREE = "sklearn.tree._tree.Tree"
BOOSTED_TREE = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"

OTHER_TYPES = (
    "builtins.range",
    "collections.OrderedDict",
    "numpy.dtype",
    "sklearn._loss._loss.CyHalfBinomialLoss",
    # skops leaves these out because it can't check their indices. We do.
    "scipy.sparse._csr.csr_array",
    SKLEARN_TREE,
    BOOSTED_TREE,
    *(
        f"sklearn.model_selection._split.{name}"
        for name in (
            *("KFold", "GroupKFold", "StratifiedKFold", "StratifiedGroupKFold"),
            *("ShuffleSplit", "StratifiedShuffleSplit", "TimeSeriesSplit"),
        )
    ),
)
"""Trusted on top of what skops trusts: plain data, numpy, scipy and scikit-learn's estimators."""
