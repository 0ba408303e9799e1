"""The study folder, where the three areas meet: settings, design, stimuli and sessions."""
