"""Draw method.png. Run it from anywhere, with the extra `plot` installed."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from recla_core import ReclaRegressor

generator = np.random.default_rng(0)
x = generator.uniform(0, 10, 1500)
y = 20 + 3 * x + 8 * np.sin(x) + generator.normal(size=len(x)) * (1 + 0.5 * x)
model = ReclaRegressor("mlp", splitter="ep", n_intervals=8).fit(x[:, None], y)
grid = np.linspace(0, 10, 300)[:, None]
edges = [y.min(), *model.intervals_.cuts, y.max()]
colours = plt.cm.viridis(np.linspace(0, 0.92, len(model.intervals_)))

figure, (cut, classify, back) = plt.subplots(
    1, 3, figsize=(10.5, 3.3), sharey=True, layout="constrained"
)
cut.scatter(x, y, c=colours[model.intervals_.assign(y)], s=5, linewidths=0)
cut.set(title="1. Cut the target into classes", ylabel="target")

probabilities = model.learner_.predict_proba(grid)
classify.pcolormesh(np.linspace(0, 10, len(grid) + 1), edges, probabilities.T, cmap="Blues")
classify.set(title="2. Learn each class's probability")
for axes in (cut, classify):
    axes.hlines(model.intervals_.cuts, 0, 10, colors="grey", linewidths=0.5)

back.scatter(x, y, c="silver", s=4, linewidths=0)
back.fill_between(grid[:, 0], *model.predict_interval(grid).T, alpha=0.3, label="90% interval")
back.plot(grid, model.predict(grid, quantiles=0.5), color="navy", label="median")
back.set(title="3. Turn them back into numbers")
back.legend(frameon=False, loc="upper left")
for axes in figure.axes:
    axes.set(xlabel="feature", xlim=(0, 10), ylim=(edges[0], edges[-1]))
figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
