"""Results: the report, the exclusion rules and the exports."""
