"""The scaler, under the names that the trees still import."""

from recla_core.data.scaling import Scaler

fit_scaler = Scaler.fit
