"""The wall time of a default fit with two jobs, against one. Run it on an idle machine."""

from time import perf_counter

from protocol import print_table
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from recla_core import ReclaRegressor

CASES = [("scorecard", 10_000), ("tree", 500), ("tree", 10_000), ("forest", 500), ("forest", 2000)]


def seconds(learner, n_rows, n_jobs):
    X, y = make_friedman1(n_rows, noise=1.0, random_state=0)
    start = perf_counter()
    ReclaRegressor(learner, n_jobs=n_jobs).fit(X, y)
    return perf_counter() - start


def rows():
    seconds("tree", 100, 2)  # Compiling is not to be timed.
    for learner, n_rows in CASES:
        one, two = (seconds(learner, n_rows, n_jobs) for n_jobs in (1, 2))
        yield f"`{learner}`", f"{n_rows:,}", f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x"


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["Learner", "Rows", "One job, s", "Two jobs, s", "Speed-up"], rows())
