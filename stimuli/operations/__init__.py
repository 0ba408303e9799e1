"""Face operations: a space goes in and faces come out. No files."""
