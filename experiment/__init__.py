"""The match-to-sample experiment: plan, session log, display and simulated observer."""
