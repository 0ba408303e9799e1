from threading import Event

from facespace.experiment.design.trial import Picture
from facespace.experiment.lab import pictures
from facespace.experiment.lab.geometry import Geometry
from facespace.experiment.lab.layout import lay_out, room_needed
from facespace.study.folder import Study

from ..colours import colour_study, rows_for


def test_pictures_in_memory_stay_within_their_bound(tmp_path, monkeypatch):
    study = Study(colour_study(tmp_path, "choice", rows_for("choice", 20)))
    geometry = Geometry(30, 57, (800, 600))
    layout = lay_out(geometry, study.settings.experiment, room_needed(study), (800, 600))
    monkeypatch.setattr(pictures, "MAX_PIXELS", 10 * layout.cell_px[0] * layout.cell_px[1])
    store = pictures.Pictures(study, layout)
    wanted = [Picture(f"{n}.png", "left") for n in range(40)]
    store.preload(wanted, Event())
    assert store.is_ready(wanted[0]) and not store.is_ready(wanted[10])
    assert [store.get(picture).getpixel((5, 5))[0] for picture in wanted] == list(range(40))
    assert sum(map(store.is_ready, wanted)) == 10
