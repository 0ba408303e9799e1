"""Seeded synthetic heads, which stand in for the papers' laser scans."""

from .anatomy import POINTS
from .rendering import project, render, write_heads
from .variation import Head, average_head, make_heads

__all__ = ["POINTS", "Head", "average_head", "make_heads", "project", "render", "write_heads"]
