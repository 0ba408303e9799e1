"""The part of the report that is for the Design of Troje & Vetter (1996) alone.

Nothing else in the analysis knows of modes or components.
"""
