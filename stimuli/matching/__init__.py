"""Dense correspondence, which splits each face into shape and texture."""
