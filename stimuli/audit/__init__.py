"""The audit: whether a low-level cue that is large enough to see gives a task's answer away."""
