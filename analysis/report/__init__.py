"""The report: its text, figures and page."""
