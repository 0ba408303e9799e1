"""Directions between one person's photographs, and between two faces."""

import numpy as np
import pytest

import facespace
from facespace import FacespaceError
from facespace.stimuli.operations.own_skin import suited_to_skin
from facespace.stimuli.tools.directions import named_direction


def test_a_direction_between_expressions_is_the_change_within_people(told, tmp_path, pixels):
    lines = ["head001,calm", "head009,glad", "head002,calm", "head003,glad", "head004,glad"]
    (tmp_path / "labels.csv").write_text("\n".join(["face,mood", *lines]))
    options = {"labels": tmp_path / "labels.csv", "towards": "glad"}
    made = facespace.transform(told, "head005", percent=100, out=tmp_path / "alone", **options)
    space = facespace.open_space(told)
    face = {n: space.face(f"head00{n}") for n in (1, 2, 3, 5, 9)}
    change = (face[9] - face[1] + face[3] - face[2]) / 2
    expected = face[5] + suited_to_skin(space, face[5], change, (face[1] + face[2]) / 2)
    assert np.abs(pixels(made.files[0]) - space.renderer.render(expected)).mean() < 0.05
    assert "in the 2 people who have both" in str(made)
    mixed = facespace.mix(told, "head005", transform=100, out=tmp_path / "mixed", **options)
    assert np.abs(pixels(mixed.files[0]) - pixels(made.files[0])).max() <= 1


def test_one_persons_change_takes_the_same_share_of_the_light_from_darker_skin(told):
    space = facespace.open_space(told)
    before, after = space.face("head001"), space.face("head009")
    direction = named_direction(space, None, None, "head009", "head001")
    assert np.allclose(direction.for_face(space, before).texture, (after - before).texture)

    in_shade = facespace.Face(before.shape, before.texture / 2)
    changed = in_shade + direction.for_face(space, in_shade)
    miss = np.abs(changed.texture - after.texture / 2)[40:100, 40:88].mean()
    miss_if_added = np.abs(after.texture - before.texture)[40:100, 40:88].mean() / 2
    assert miss < miss_if_added / 4
    assert np.array_equal(changed.shape, before.shape + (after - before).shape)

    two_people = named_direction(space, None, None, "head002", "head001")
    assert np.array_equal(two_people.for_face(space, in_shade).texture, two_people.face.texture)


def test_a_direction_between_two_faces_needs_no_labels(
    small_study, tmp_path, printed_by, pixels, stimulus
):
    ends = ["--from", "head001", "--towards", "head002"]
    printed_by("transform", small_study, "head001", *ends, "--percent", 100, "--out", tmp_path)
    moved = pixels(tmp_path / "head001_head001_to_head002_+100.png")
    assert np.abs(moved - stimulus("head002")).mean() < 0.05
    with pytest.raises(FacespaceError, match="or else two faces"):
        named_direction(facespace.open_space(small_study), None, None, "head002", None)
