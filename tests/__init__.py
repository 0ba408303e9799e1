"""This file makes `tests` mean this folder: moviepy, which PsychoPy needs, installs one too."""
