"""The `[analysis]` section."""

from .base import Section


class AnalysisSettings(Section):
    """Trimming and exclusion rules. All are off by default, as in the paper."""
