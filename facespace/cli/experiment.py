"""Commands: experiment."""
