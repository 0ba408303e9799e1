"""The papers' errors, classification and figures, for a study's own faces."""
