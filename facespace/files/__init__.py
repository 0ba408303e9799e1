"""Files: the one writer of output folders, and tables, pages and figures."""
