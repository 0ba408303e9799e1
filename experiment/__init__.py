"""Experiments: their design, five tasks, the sessions, and the lab's screen and keyboard."""
