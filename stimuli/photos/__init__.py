"""Photographs: reading them, finding the face, templates, and the London set."""
