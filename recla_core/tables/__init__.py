"""Table files: read them as people save them, and write CSV that is safe to open."""

from recla_core.data.notes import TableWarning
from recla_core.tables.answers import predict_table
from recla_core.tables.discretizing import discretize_table
from recla_core.tables.reading import read_table
from recla_core.tables.writing import write_csv

__all__ = ["TableWarning", "discretize_table", "predict_table", "read_table", "write_csv"]
