"""Stimulus sets: writing one with its manifest, labels, cues and the report."""
