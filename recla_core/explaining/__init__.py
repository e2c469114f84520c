"""Why a model predicts what it does. This layer sees only a function from rows to numbers."""
