"""The face tools: commands that draw what the operations make, and write it as a stimulus set."""
