"""The screens Experiment and Subjects."""
