"""``recla demo``."""

import click

from recla_core.cli import shared
from recla_core.cli.results import say_paragraph, show

COLUMNS = (
    *("age", "sex", "body mass index", "blood pressure", "cholesterol", "LDL", "HDL"),
    *("cholesterol / HDL", "log triglycerides", "blood sugar"),
)


@click.command("demo")
@shared.json_option
def command(as_json: bool) -> None:
    """Run the whole job on the diabetes table that comes with scikit-learn."""
    import polars as pl
    from sklearn.datasets import load_diabetes
    from sklearn.model_selection import train_test_split

    from recla_core import ReclaRegressor
    from recla_core.report import summarize

    values, target = load_diabetes(return_X_y=True, scaled=False)
    X, y = pl.DataFrame(values, schema=COLUMNS, orient="row"), pl.Series("progression", target)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)
    if not as_json:
        say_paragraph(
            f"How far does diabetes progress in a year? The table has {len(y)} patients (Efron, "
            "Hastie, Johnstone and Tibshirani, 2004). A quarter are held out for a last test.\n"
        )
    model = ReclaRegressor(verbose=shared.is_terminal()).fit(X_train, y_train)
    show(summarize(model, y_train, X_test=X_test, y_test=y_test, max_rules=5), as_json)
    if not as_json:
        say_paragraph("\nNow try a table of your own: recla fit FILE --target COL")
