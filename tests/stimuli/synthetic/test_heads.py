import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import map_coordinates

from facespace import FacespaceError
from facespace.files.records import parse_records
from facespace.stimuli.synthetic import (
    POINTS,
    average_head,
    make_heads,
    project,
    render,
    write_heads,
)
from facespace.stimuli.synthetic.lighting import lit_texture
from facespace.stimuli.synthetic.shape import surface

heads = st.builds(lambda seed, i: make_heads(2, seed)[i], st.integers(0, 2**32), st.integers(0, 1))
poses = st.fixed_dictionaries(
    {
        "shift_px": st.tuples(st.floats(-12, 12), st.floats(-12, 12)),
        "yaw_deg": st.floats(-20, 20),
        "pitch_deg": st.floats(-10, 10),
    }
)


def grey_at(image, xy):
    return map_coordinates(image.mean(axis=2), xy.T[::-1], order=1)


@pytest.fixture(scope="module")
def population():
    """Sex, and the principal component scores of frontal shape and of skin, of 110 heads."""
    people = make_heads(110, 0)
    face = np.s_[..., 70:420:4, 100:380:4]
    aspects = {"shape": [], "skin": []}
    for head in people:
        shape = surface(head)
        aspects["shape"].append(shape[:2][face].flatten())
        aspects["skin"].append(lit_texture(head, shape, np.eye(3))[..., 1][face].flatten())
    scores = {}
    for name, rows in aspects.items():
        centred = rows - np.mean(rows, axis=0, dtype=float)
        variances, vectors = np.linalg.eigh(centred @ centred.T)
        scores[name] = (vectors[:, 1:] * np.sqrt(variances[1:]))[:, ::-1]
    return np.array([1 if head.sex == "male" else -1 for head in people]), scores


def test_sexes_alternate_and_more_heads_leave_the_first_unchanged():
    assert make_heads(1200, 7)[:4] == make_heads(4, 7)
    assert [head.sex for head in make_heads(4, 7)] == ["female", "male"] * 2
    assert len({head.name for head in make_heads(1200, 7)}) == 1200


def test_the_seed_alone_decides_the_picture():
    first, other, again = (render(make_heads(1, seed)[0]) for seed in (1, 2, 1))
    assert np.array_equal(first, again)
    assert np.abs(first.astype(int) - other).mean() > 1


@pytest.mark.parametrize("size", [64, 255, 512])
def test_the_average_head_is_framed_alike_at_every_size(size):
    image = render(average_head(), size=size)
    assert (image.shape, image.dtype) == ((size, size, 3), np.uint8)
    assert not image[[0, -1]].any() and not image[:, [0, -1]].any()
    assert (image[round(size * 0.62)].any(axis=1)).mean() == pytest.approx(140 / 256, abs=0.03)
    points = np.vstack([POINTS["pupils"], POINTS["mouth"]])
    at_256 = (project(average_head(), points, size=size) + 0.5) * 256 / size - 0.5
    assert at_256 == pytest.approx(np.array([(93.5, 104), (161.5, 104), (127.5, 178)]), abs=0.1)


@settings(max_examples=10)
@given(heads, poses)
def test_projected_pupils_land_on_dark_pupils(head, pose):
    image = render(head, **pose)
    pupils, cheeks = (project(head, POINTS["pupils"] + (0, v), **pose) for v in (0, 25))
    assert (grey_at(image, pupils) < 0.35 * grey_at(image, cheeks)).all()


def test_a_surface_point_keeps_its_skin_when_the_head_turns():
    head = make_heads(2, 3)[1]
    u, v = np.meshgrid(np.arange(-45.0, 45), np.arange(-50.0, 100))
    points = np.column_stack([u.ravel(), v.ravel()])

    def detail(error_px=(0, 0), **pose):
        where = project(head, points, **pose) + error_px
        unwrapped = grey_at(render(head, **pose), where).reshape(u.shape)
        return (unwrapped - cv2.GaussianBlur(unwrapped, (0, 0), 2)).ravel()

    frontal, pose = detail(), {"yaw_deg": 10, "pitch_deg": -5, "shift_px": (3.3, -2.6)}
    errors = [(0, 0), (0.3, 0), (-0.3, 0), (0, 0.3), (0, -0.3)]
    exact, *others = (np.corrcoef(frontal, detail(error, **pose))[0, 1] for error in errors)
    assert exact > max(0.95, *others)


def test_positive_yaw_and_pitch_move_the_nose_right_and_up():
    head, tip = average_head(), [(0, 37)]
    ((right, down),) = project(head, tip, yaw_deg=10, pitch_deg=10) - project(head, tip)
    assert right > 5 and down < -5


def test_a_shift_moves_the_whole_picture():
    head = make_heads(1, 5)[0]
    expected = np.roll(render(head), (2, -9), axis=(0, 1))
    assert np.abs(render(head, shift_px=(-9, 2)).astype(int) - expected).max() <= 2


@settings(max_examples=20)
@given(heads)
def test_the_face_does_not_fold(head):
    def area(head):
        (x_v, x_u), (y_v, y_u) = (np.gradient(plane) for plane in surface(head)[:2])
        return (x_u * y_v - x_v * y_u)[20:430, 80:400]

    average = area(average_head())
    facing_the_camera = average > 0.6 * average.max()
    assert area(head)[facing_the_camera].min() > 0


@pytest.mark.parametrize("aspect", ["shape", "skin"])
def test_variation_has_a_few_large_components_and_over_a_hundred_small_ones(population, aspect):
    _, scores = population
    variances = scores[aspect].var(axis=0)
    assert variances[:15].sum() > 0.7 * variances.sum()
    assert variances[105] > 1e-5 * variances.sum()


@pytest.mark.parametrize("aspect", ["shape", "skin"])
def test_the_sexes_differ_but_overlap(population, aspect):
    """By a regression of sex on 25 components, from which each head is left out in turn."""
    sex, scores = population
    design = np.column_stack([scores[aspect][:, :25], np.ones(len(sex))])
    hat = design @ np.linalg.pinv(design)
    left_out = hat @ sex - np.diag(hat) * sex  # has the sign of the fit without that head
    assert 0 < np.mean(np.sign(left_out) != sex) < 0.15


def test_written_heads_are_the_rendered_ones_with_their_labels(tmp_path):
    write_heads(tmp_path, 3, seed=4, size=96)
    people = make_heads(3, 4)
    labels = parse_records((tmp_path / "labels.csv").read_text())
    assert labels == [{"face": head.name, "sex": head.sex} for head in people]
    for head in people:
        assert np.array_equal(Image.open(tmp_path / f"{head.name}.png"), render(head, size=96))


def test_new_heads_replace_earlier_ones_but_not_a_users_labels(tmp_path):
    write_heads(tmp_path, 3, seed=4, size=64)
    write_heads(tmp_path, 2, seed=5, size=64)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["head001.png", "head002.png"]
    (tmp_path / "labels.csv").write_text("face,age")
    with pytest.raises(FacespaceError, match=r"labels\.csv"):
        write_heads(tmp_path, 2, seed=5, size=64)
    assert (tmp_path / "labels.csv").read_text() == "face,age"
