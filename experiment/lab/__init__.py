"""The lab's computer: window, keyboard, calibration, timing, and the player of Trials."""
