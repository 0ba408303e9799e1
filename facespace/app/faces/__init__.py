"""Faces: building from photographs, looking at each face, and correcting it."""
