"""Trial tables to cell means, statistics, figures and a report."""
