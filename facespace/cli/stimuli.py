"""Commands: stimuli."""
