"""Giving every picture of a study the same fine detail."""
