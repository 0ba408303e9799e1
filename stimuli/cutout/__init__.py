"""Cutting a whole head out of its photograph: hair, ears and neck, without wall or clothes."""
