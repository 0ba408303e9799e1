import shutil

import numpy as np
import pytest
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.stimuli import synthetic as heads


@pytest.fixture(scope="module")
def encoded(small_study, small_heads, tmp_path_factory):
    photos = tmp_path_factory.mktemp("photos")
    Image.fromarray(heads.render(heads.make_heads(1, 77)[0])).save(photos / "new.png")
    shutil.copy(small_heads / "head003.png", photos / "known.png")
    (photos / "broken.jpg").write_text("no image")
    out = tmp_path_factory.mktemp("encoded")
    return facespace.encode(small_study, photos, components=[23, 0, 5], out=out)


def test_a_new_face_is_projected_on_the_studys_components(encoded, space, pixels):
    folder, data = encoded.made.folder, space.originals.reshape(24, -1).astype(float)
    own = pixels(folder / "new_ORIG.png").ravel() - data.mean(axis=0)
    _, lengths, axes = np.linalg.svd(data - data.mean(axis=0), full_matrices=False)
    expected = np.clip(data.mean(axis=0) + own @ axes[:5].T @ axes[:5], 0, 255)
    assert np.abs(pixels(folder / "new_PIX5.png").ravel() - expected).max() < 0.51
    scores = encoded.scores.set_index("face").filter(like="pixels").loc["new"]
    assert scores.abs().to_numpy() == pytest.approx(abs(axes[:23] @ own / lengths[:23] * 23**0.5))
    errors = encoded.errors.set_index(["face", "components"]).loc["new"]
    squares = ((pixels(folder / "new_BTH5.png") - pixels(folder / "new_ORIG.png")) ** 2).sum()
    assert errors.loc[5, "BTH"] == pytest.approx(squares / data.var(axis=0, ddof=1).sum())
    textures = space.textures.astype(float)
    distance = ((encoded.faces["new"].texture - textures.mean(axis=0)) ** 2).sum()
    assert errors.loc[0, "texture"] == pytest.approx(distance / textures.var(axis=0, ddof=1).sum())
    assert (errors[["texture", "shape"]].diff().iloc[1:] < 0).all(axis=None)
    assert errors["BTH"].idxmin() == 23  # an image is no projection, so a step on the way may rise
    assert errors.loc[23, "BTH"] < errors.loc[23, "PIX"]


def test_a_member_comes_back_as_itself_and_is_pointed_out(encoded, stimulus, pixels):
    assert np.abs(pixels(encoded.made.folder / "known_BTH23.png") - stimulus("head003")).mean() < 1
    assert [note.split(",")[0] for note in encoded.made.notes] == [
        "known seems to be the study's own head003"
    ]


def test_an_unusable_file_is_named_and_alone_is_an_error(encoded, small_study, tmp_path):
    (path,) = encoded.excluded
    assert "broken.jpg: unreadable" in str(encoded)
    assert "broken.jpg" in next(encoded.made.folder.glob("*_excluded.csv")).read_text()
    with pytest.raises(FacespaceError, match=r"broken.jpg: unreadable"):
        facespace.encode(small_study, path, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_pictures_are_not_written_among_the_photographs(small_study, tmp_path):
    with pytest.raises(FacespaceError, match="among the photographs"):
        facespace.encode(small_study, tmp_path, out=tmp_path / "out")
