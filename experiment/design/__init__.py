"""Who sees what, and when. Nothing here uses a file, the screen or the clock."""
