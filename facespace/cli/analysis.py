"""Commands: analysis."""
