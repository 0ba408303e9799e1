"""The screens, in the order of the navigation, which is the order of a study's work."""

from facespace.app.experiment import screen as experiment
from facespace.app.experiment import subjects
from facespace.app.faces import screen as faces
from facespace.app.make import screen as make
from facespace.app.results import screen as results
from facespace.app.screens import start
from facespace.app.shell import Destination

SCREENS = [
    Destination("", "Start", "home", "Open a study, or begin one.", start.show),
    Destination("faces", "Faces", "face", "From photographs to stimuli.", faces.show),
    Destination("make", "Make", "tune", "New faces from the study's own.", make.show),
    Destination(
        "experiment", "Experiment", "science", "What subjects see and do.", experiment.show
    ),
    Destination(
        "subjects", "Subjects", "groups", "Who has been run, and who is next.", subjects.show
    ),
    Destination("results", "Results", "insights", "The report and the exports.", results.show),
]
