"""The papers' evaluations and figures, and tools that make new faces from a built study."""
