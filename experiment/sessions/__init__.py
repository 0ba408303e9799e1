"""Sessions: the log, slots, status, withdrawal, running and simulating."""
