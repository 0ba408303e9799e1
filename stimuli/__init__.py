"""Photographs to correspondence, face space and reconstructions."""
