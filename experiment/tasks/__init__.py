"""One module for each task: a condition goes in and a Trial comes out."""
