"""Each face's mean rating, from the lowest to the highest."""

import numpy as np

from facespace.analysis.models.measures import Measure
from facespace.analysis.models.ratings import Ratings
from facespace.analysis.models.significance import margin_of_mean
from facespace.analysis.report.plot_style import Plot, panel_grid
from facespace.files.figures import COLOURS

MAX_NAMED_FACES = 50
MAX_NAME_LENGTH = 24


def ratings_plot(ratings: Ratings, measure: Measure, *, is_main: bool) -> Plot:
    faces = ratings.faces.sort_values("mean")
    half_width = margin_of_mean(faces["sd"], faces["n"])
    ranks = np.arange(1, len(faces) + 1)
    figure, (axis,) = panel_grid(1, 1, 3.9)
    axis.errorbar(ranks, faces["mean"], half_width, fmt="o", ms=3, lw=0.6, color=COLOURS[0])
    axis.set(xlabel="Faces, from the lowest mean to the highest", ylabel=measure.heading)
    if len(faces) <= MAX_NAMED_FACES:
        names = [str(face)[-MAX_NAME_LENGTH:] for face in faces["face"]]
        axis.set_xticks(ranks, names, rotation=90, fontsize=7)
    caption = f"Each face's mean {measure.label}, with its 95% confidence interval across raters."
    return Plot("ratings", figure, caption, is_main)
