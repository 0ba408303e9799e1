"""A build that recalls the last one's matches must end just as one that starts from nothing."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import facespace
from facespace.files.ledger import file_checksum
from facespace.stimuli import synthetic as heads
from facespace.stimuli.matching import (
    correspondence,
    framing,
    open_mouths,
    outline,
    places,
    reference,
)
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.memory import key_of
from facespace.stimuli.photos.reading import Patch

PEOPLE = heads.make_heads(9, 5)
SMALL = {"components": [1], "size": 64}


def photograph(head, folder):
    image = np.pad(heads.render(head), ((20, 20), (20, 20), (0, 0)))
    Image.fromarray(image).save(folder / f"{head.name}.png")


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    for head in PEOPLE[:5]:
        photograph(head, folder)
    return folder


@pytest.fixture
def work(monkeypatch):
    """Counts the photographs that are searched, and the faces that are matched with the set."""
    done = {"searched": 0, "matched": 0}
    find_face, correspond = framing.find_face, reference.correspond_in_groups

    def counted_search(image):
        done["searched"] += 1
        return find_face(image)

    def counted_match(groups, *arguments, **options):
        done["matched"] += sum(map(len, groups))
        return correspond(groups, *arguments, **options)

    monkeypatch.setattr(framing, "find_face", counted_search)
    monkeypatch.setattr(reference, "correspond_in_groups", counted_match)
    return done


def work_of_building_again(photos, study, work, **options):
    """The work that it takes. Its result is compared with that of a build into a new folder."""
    work.update(searched=0, matched=0)
    facespace.build(photos, study, **SMALL | options)
    done = dict(work)

    fresh = study.with_name("fresh")
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir()
    for corrections in study.glob("corrections.json"):
        shutil.copy(corrections, fresh)
    facespace.build(photos, fresh, **SMALL | options)
    for file in ("stimuli/manifest.csv", "space/space.json", "space/faces.npz"):
        assert (study / file).read_bytes() == (fresh / file).read_bytes()
    return done


def test_a_correction_or_another_size_needs_no_new_match_of_the_set(photos, tmp_path, work):
    study = tmp_path / "study"
    facespace.build(photos, study, **SMALL)
    assert work == {"searched": 5, "matched": 5}
    points = facespace.correct(study, "head001").points
    moved = {name: np.add(points[name], [0, 3]).tolist() for name in ("chin", "left_pupil")}
    facespace.correct(study, "head001", points=moved)
    assert not any(work_of_building_again(photos, study, work).values())
    assert not any(work_of_building_again(photos, study, work, size=96, colour=True).values())


def test_a_correction_needs_no_new_search_for_outline_points_or_other_mouths(
    photos, tmp_path, monkeypatch
):
    study = tmp_path / "study"
    facespace.build(photos, study, **SMALL)
    chin = facespace.correct(study, "head001").points["chin"]
    facespace.correct(study, "head001", points={"chin": np.add(chin, [0, 3])})
    mouths_searched = []
    monkeypatch.setattr(open_mouths, "find_opening", mouths_searched.append)
    monkeypatch.delattr(outline, "best_path")
    monkeypatch.delattr(places, "correspond")
    assert not facespace.build(photos, study, **SMALL).reused
    assert len(mouths_searched) == 1


def test_a_corrected_face_is_matched_at_the_same_levels_as_the_others(
    photos, tmp_path, monkeypatch
):
    monkeypatch.setattr(correspondence, "MAX_MIRRORED", 4)  # so that five faces are an easy set
    study, rounds_of, solver = tmp_path / "study", {}, correspondence.Solver

    def watched_solver(matches, level, *arguments, **options):
        if level.prior == correspondence.FINE_PRIOR:
            rounds_of[len(matches)] = level.rounds
        return solver(matches, level, *arguments, **options)

    monkeypatch.setattr(correspondence, "Solver", watched_solver)
    facespace.build(photos, study, **SMALL)
    nose = facespace.correct(study, "head001").points["nose"]
    facespace.correct(study, "head001", points={"nose": np.add(nose, [0, 2])})
    del rounds_of[1]  # the average's match to the starting face
    facespace.build(photos, study, **SMALL)
    assert rounds_of == {5: 1, 1: 1}


def test_a_key_changes_with_any_part_of_its_inputs():
    match = Match(Patch(np.zeros((4, 6, 3), np.uint8), np.eye(3)), np.eye(3))
    one_pixel = match.patch.pixels.copy()
    one_pixel[2, 3, 1] = 1
    changed = replace(match, patch=Patch(one_pixel, np.eye(3)))
    turned = replace(match, patch=Patch(np.zeros((6, 4, 3), np.uint8), np.eye(3)))
    with_rivals = [replace(match, rivals=(rival,)) for rival in (match, changed)]
    inputs = [match, changed, turned, *with_rivals, [1, 23], [12, 3], [[1], 23]]
    assert len({key_of(each) for each in inputs}) == len(inputs)
    assert key_of(replace(match, placement=np.eye(3))) == key_of(match)


def test_a_changed_photograph_alone_is_searched_again(photos, tmp_path, work):
    study = tmp_path / "study"
    facespace.build(photos, study, **SMALL)
    photograph(PEOPLE[5], photos)
    (photos / "head006.png").replace(photos / "head002.png")
    assert work_of_building_again(photos, study, work) == {"searched": 1, "matched": 5}


def test_beyond_the_panel_a_new_photograph_has_only_its_group_matched(
    photos, tmp_path, work, monkeypatch
):
    monkeypatch.setattr(reference, "PANEL", 4)
    monkeypatch.setattr(reference, "GROUP", 3)
    for head in PEOPLE[5:]:
        photograph(head, photos)
    last_drawn = max(photos.iterdir(), key=lambda path: reference.lot_of(file_checksum(path)))
    held_back = last_drawn.rename(tmp_path / last_drawn.name)
    facespace.build(photos, tmp_path / "study", **SMALL)
    held_back.rename(last_drawn)
    done = work_of_building_again(photos, tmp_path / "study", work)
    assert done["searched"] == 1
    assert 1 <= done["matched"] <= 5


def test_a_damaged_memory_is_named_and_a_missing_one_only_costs_time(photos, tmp_path, work):
    study = tmp_path / "study"
    facespace.build(photos, study, **SMALL)
    (study / "space/matches.npz").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(facespace.FacespaceError, match=r"matches\.npz"):
        facespace.build(photos, study, **SMALL)
    (study / "space/matches.npz").unlink()
    assert work_of_building_again(photos, study, work, size=96) == {"searched": 5, "matched": 5}
