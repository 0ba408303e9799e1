import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facespace
from facespace import Cancelled, Face, FacespaceError
from facespace.stimuli.operations.components import component_direction
from facespace.stimuli.operations.symmetry import Mirror
from facespace.stimuli.sets.selection import named_indices
from facespace.stimuli.space import frame

from ..altered import with_record

A, B = "head001", "head004"
WOMEN, MEN = slice(0, None, 2), slice(1, None, 2)  # the synthetic heads alternate


@pytest.fixture
def make(small_study, tmp_path, pixels):
    """Run a tool, and return its pictures in the order of their names."""

    def run(tool, *arguments, **options):
        made = tool(small_study, *arguments, out=tmp_path, **options)
        return [pixels(path) for path in made.files if path.suffix == ".png"]

    return run


@pytest.fixture
def shows(space):
    """Whether an image is that of a face, but for rounding."""
    return lambda image, face: np.abs(image - space.renderer.render(face)).max() <= 2


def mean(space, rows):
    return Face(space.shapes[rows].mean(axis=0), space.textures[rows].mean(axis=0))


def test_a_morphs_ends_are_its_faces(make, stimulus, shows, space, tmp_path):
    frames = make(facespace.morph, A, "HEAD4", steps=5)
    assert np.array_equal(frames[0], stimulus(A)) and np.array_equal(frames[-1], stimulus(B))
    assert shows(frames[1], 0.75 * space.face(A) + 0.25 * space.face(B))
    with Image.open(tmp_path / f"{A}_to_{B}.gif") as animation:
        assert animation.n_frames == 8
        animation.seek(4)
        assert np.array_equal(animation.convert("L"), stimulus(B))
    manifest = pd.read_csv(tmp_path / "manifest.csv")
    assert list(manifest["shape_percent"].dropna()) == [0, 25, 50, 75, 100]
    make(facespace.morph, A, B, steps=3)
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_shape_and_texture_morph_separately_and_ends_may_be_averages(make, shows, space, labels):
    frames = make(facespace.morph, A, B, steps=2, texture=0)
    assert shows(frames[1], Face(space.face(B).shape, space.face(A).texture))
    frames = make(facespace.morph, "average", "sex=male", steps=2, labels=labels)
    assert shows(frames[0], space.average) and shows(frames[1], mean(space, MEN))


def test_averages_by_name_and_label_are_sharper_than_the_pixels(make, shows, space, labels):
    assert shows(make(facespace.average, [A, B])[0], mean(space, [0, 3]))
    women, men = make(facespace.average, labels=labels, by="sex")
    assert shows(women, mean(space, WOMEN))
    assert np.array_equal(make(facespace.average, labels=labels, where="Sex=Male")[0], men)
    images = (women.astype(float), space.originals[WOMEN].mean(axis=0))
    ours, theirs = (cv2.Laplacian(image, -1)[40:100, 40:88].var() for image in images)
    assert ours > 1.5 * theirs


def test_caricatures_lie_on_the_line_through_the_average(make, shows, space, stimulus, labels):
    face, average = space.face(A), space.average
    same, beyond, middle = make(facespace.caricature, A, percent=[0, 50, -100])
    assert np.array_equal(same, stimulus(A)) and shows(middle, average)
    assert shows(beyond, 1.5 * face - 0.5 * average)
    (norm,) = make(facespace.caricature, A, percent=-100, labels=labels, by="sex", only="shape")
    assert shows(norm, Face(mean(space, WOMEN).shape, face.texture))


def test_an_anti_face_has_the_opposite_shape_and_no_inverted_skin(make, shows, space):
    face, average = space.face(A), space.average
    opposite = 2 * average - face
    (anti,) = make(facespace.caricature, A, anti=True)
    assert shows(anti, Face(opposite.shape, average.texture))
    (own_skin,) = make(facespace.caricature, A, anti=True, only="shape")
    assert shows(own_skin, Face(opposite.shape, face.texture))
    assert shows(make(facespace.caricature, A, percent=-200)[0], opposite)


def test_faces_move_along_components_from_an_unmoved_twin(
    small_study, space, shows, stimulus, pixels, tmp_path
):
    made = facespace.components(small_study, [A, "average"], texture=2, sd=[0, -1.5], out=tmp_path)
    described = [(row["face"], row["dimension"], row["sd"]) for row in made.rows]
    assert described == [
        ("average", "texture 2", -1.5),
        ("average", "", 0),
        (A, "texture 2", -1.5),
        (A, "", 0),
    ]
    _, average, moved, unmoved = map(pixels, made.files)
    assert np.array_equal(unmoved, stimulus(A)) and shows(average, space.average)
    assert shows(moved, space.face(A) - 1.5 * component_direction(space, "texture", 2))


def test_the_default_distances_run_from_invisible_to_obvious(small_study, pixels, tmp_path):
    facespace.components(small_study, A, out=tmp_path)
    manifest = pd.read_csv(tmp_path / "manifest.csv").sort_values("sd")
    unmoved = pixels(tmp_path / manifest["file"].iloc[0])
    dimensions = manifest.groupby("dimension")
    assert list(dimensions.groups) == ["shape 1", "shape 2", "texture 1", "texture 2"]
    for _, rows in dimensions:
        assert np.diff(np.log10(rows["sd"])) == pytest.approx([0.2] * 11, abs=0.01)
        changes = [np.abs(pixels(tmp_path / file) - unmoved).mean() for file in rows["file"]]
        assert changes == sorted(changes) and changes[0] < 0.3 and changes[-1] > 3


@pytest.mark.parametrize(
    ("tool", "arguments", "options", "percents"),
    [
        ("morph", [A, B], {"steps": 2, "shape": [20, 40]}, [20, 40]),
        ("morph", [A, B], {"steps": 2, "shape": 50, "texture": [-10, 90]}, [-10, 90]),
        ("caricature", [A], {"percent": [30, -50], "only": "texture"}, [30, -50]),
        ("symmetrise", [A], {"only": "shape"}, [100]),
    ],
)
def test_percent_is_that_of_the_part_that_moves(
    small_study, tmp_path, tool, arguments, options, percents
):
    getattr(facespace, tool)(small_study, *arguments, out=tmp_path, **options)
    assert list(pd.read_csv(tmp_path / "manifest.csv")["percent"].dropna()) == percents


def test_averages_by_a_label_name_their_group(small_study, labels, tmp_path):
    made = facespace.average(small_study, labels=labels, by="sex", out=tmp_path)
    assert [(row["group"], row["n"]) for row in made.rows] == [("female", 12), ("male", 12)]


@pytest.mark.parametrize("tool", ["average", "random_faces", "components", "sheets", "evaluate"])
def test_a_callback_can_cancel_a_tool_and_nothing_is_written(small_study, tmp_path, tool):
    def cancel(progress):
        if progress.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        getattr(facespace, tool)(small_study, out=tmp_path / "out", progress=cancel)
    assert not (tmp_path / "out").exists()


def test_a_transform_adds_a_share_of_the_groups_difference(make, shows, space, stimulus, labels):
    face, step = space.face(A), mean(space, MEN) - mean(space, WOMEN)
    same, more = make(facespace.transform, A, labels=labels, towards="male", percent=[0, 50])
    assert np.array_equal(same, stimulus(A)) and shows(more, face + 0.5 * step)
    (less,) = make(
        facespace.transform, A, labels=labels, towards="Female", percent=50, only="shape"
    )
    assert shows(less, Face(face.shape - 0.5 * step.shape, face.texture))


def test_a_numeric_label_gives_the_regressions_direction(make, shows, space, tmp_path):
    ages = np.random.default_rng(0).uniform(20, 60, 24).round(1)
    table = pd.DataFrame({"face": space.names, "age": ages})
    table.to_csv(file := tmp_path / "ages.csv", sep=";", decimal=",", index=False)
    slopes = (
        np.polyfit(ages, part.reshape(24, -1), 1)[0].reshape(part.shape[1:])
        for part in (space.shapes, space.textures)
    )
    (older,) = make(facespace.transform, A, labels=file, column="age", percent=50)
    assert shows(older, space.face(A) + Face(*slopes) * ages.std(ddof=1))


def test_symmetrised_faces_are_symmetric_and_still_themselves(make, space, stimulus):
    mirror = Mirror(space)
    matrix = frame.scaling(0.5) @ mirror.reflection @ frame.scaling(2)

    def flipped(image):
        return cv2.warpAffine(
            image.astype(np.float32), matrix[:2], (128, 128), flags=cv2.INTER_CUBIC
        )

    for name in (A, B):
        same, even = make(facespace.symmetrise, name, percent=[0, 100])
        assert np.array_equal(same, stimulus(name))
        asymmetry = np.abs(same - flipped(same)).mean()
        assert np.abs(even - flipped(even)).mean() < 0.15 * asymmetry
        assert np.abs(even - same).mean() < 0.75 * asymmetry


def test_random_faces_repeat_with_their_seed_and_vary_as_the_study_does(make, shows, space):
    many = make(facespace.random_faces, 60, seed=1)
    assert np.array_equal(make(facespace.random_faces, 2, seed=1), many[:2])
    assert not np.array_equal(make(facespace.random_faces, 2, seed=2), many[:2])
    ratio = np.var(many, axis=0, ddof=1).sum() / space.originals.var(axis=0, ddof=1).sum()
    assert ratio == pytest.approx(1, abs=0.25)
    assert shows(make(facespace.random_faces, 1, spread=0)[0], space.average)
    assert np.abs(make(facespace.random_faces, 1, seed=1, components=23)[0] - many[0]).max() <= 2


def test_a_name_that_fits_several_faces_is_told_which(space):
    renamed = [
        photograph.model_copy(update={"face": name})
        for photograph, name in zip(space.record.photographs, ["1_a", "1_b", "2_a"], strict=False)
    ]
    space = with_record(space, photographs=renamed)
    assert named_indices(space, "2") == [2]
    with pytest.raises(FacespaceError, match="'1' fits several faces: 1_a and 1_b"):
        named_indices(space, "1")


def test_whole_numbers_may_come_as_floats(make):
    assert len(make(facespace.morph, A, B, steps=3.0)) == 3
    as_floats = make(facespace.random_faces, 1.0, seed=2.0, components=3.0)
    assert np.array_equal(as_floats, make(facespace.random_faces, 1, seed=2, components=3))


def test_what_gave_way_is_listed(small_study, tmp_path):
    made = facespace.caricature(small_study, A, percent=[10, 500], out=tmp_path)
    mild, wild = made.rows
    assert mild["smoothed_px"] == 0 < wild["smoothed_px"] and wild["clipped"] > mild["clipped"]
    assert "smoothed where it would have folded in head001_caricature_+500.png" in str(made)


def test_tools_keep_the_studys_colour_size_mask_and_luminance(small_heads, tmp_path, pixels):
    photos, study = tmp_path / "photos", tmp_path / "a stüdy"
    photos.mkdir()
    for path in sorted(small_heads.glob("*.png"))[:5]:
        (photos / path.name).write_bytes(path.read_bytes())
    looks = {"colour": True, "size": 96, "background": 128, "match_luminance": True, "mask": "oval"}
    facespace.build(photos, study, aligned=True, components=[2], **looks)
    original = pixels(study / "stimuli" / "ORIG" / f"{A}_ORIG.png")
    made = facespace.morph(study, A, B)
    assert made.folder == study / "tools" / "morph"
    assert np.array_equal(pixels(made.files[1]), original)
    (even,) = map(pixels, facespace.symmetrise(study, A).files)
    assert even.shape == (96, 96, 3) and (even[0, 0] == 128).all()
    assert np.abs(even - original).mean() < 5
    encoded = facespace.encode(study, small_heads / "head009.png")
    for path in [*encoded.made.files, *facespace.sheets(study).files]:
        assert path.suffix == ".csv" or pixels(path).shape[2] == 3


@pytest.mark.parametrize(
    ("tool", "arguments", "options", "message"),
    [
        ("morph", [A, "haed002"], {}, "no face 'haed002'. The nearest are head002"),
        ("morph", [A, B], {"steps": 10**6}, "`steps` must be from 1 to 1000"),
        ("morph", [A, B], {"steps": 2.5}, "`steps` takes whole numbers"),
        ("random_faces", [], {"count": 1.5}, "`count` takes whole numbers"),
        ("sheets", [], {"components": 1.5}, "`components` takes whole numbers"),
        ("scores", [], {"components": 1.5}, "`components` takes whole numbers"),
        ("encode", ["nowhere"], {"components": [1.5]}, "`components` takes whole numbers"),
        ("morph", [A, B], {"shape": [0, 50, 100]}, "FROM,TO"),
        ("morph", [A, "sex=male"], {}, "`labels`"),
        ("average", [], {"by": "sex"}, "`labels`"),
        ("caricature", [], {"percent": float("nan")}, "`percent` must be"),
        ("caricature", [], {"only": "colour"}, "shape or texture"),
        ("caricature", [], {"anti": True, "percent": 50}, "just one"),
        ("transform", [], {"labels": True}, "`towards`: it has female and male"),
        ("transform", [], {"labels": True, "towards": "man"}, "female and male"),
        ("transform", [], {"labels": True, "towards": "male", "away_from": "male"}, "two groups"),
        ("symmetrise", [A], {"labels": True, "where": "sex=male"}, "None of those"),
        ("random_faces", [], {"components": 24}, "from 1 to 23"),
        ("components", [A], {"shape": 0}, "`shape` must be from 1 to 23"),
        ("components", [A], {"texture": [1.5]}, "`texture` takes whole numbers"),
        ("components", [A], {"shape": []}, "must name a component"),
        ("components", [A], {"sd": 0}, "`sd` needs a distance"),
        ("components", [A], {"sd": [1, float("inf")]}, "`sd` must be"),
        ("sheets", [A], {}, "2 to 24 different `faces`"),
        ("encode", ["nowhere"], {}, "does not exist"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(
    small_study, labels, tmp_path, tool, arguments, options, message
):
    options = options | {"labels": labels} if "labels" in options else options
    with pytest.raises(FacespaceError, match=message):
        getattr(facespace, tool)(small_study, *arguments, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
