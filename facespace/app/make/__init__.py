"""Make: one live face that follows the sliders, and saving it or a whole set."""
