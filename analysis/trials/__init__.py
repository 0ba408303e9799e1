"""From sessions or tables to checked trials, exclusions and cell means."""
