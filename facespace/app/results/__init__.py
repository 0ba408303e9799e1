"""The screen Results."""
