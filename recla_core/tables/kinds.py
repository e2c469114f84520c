"""Used by the threshold command."""

from recla_core.data.kinds import match_categories as match_categories
