"""The face space: geometry, faces, the renderer, PCA and reconstructions."""
