"""Seeded synthetic heads, which stand in for the papers' laser scans."""

from facespace.stimuli.synthetic.anatomy import POINTS
from facespace.stimuli.synthetic.head_set import write_heads
from facespace.stimuli.synthetic.rendering import project, render
from facespace.stimuli.synthetic.variation import Head, average_head, make_heads

__all__ = ["POINTS", "Head", "average_head", "make_heads", "project", "render", "write_heads"]
