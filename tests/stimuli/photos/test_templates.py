import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.stimuli.photos.templates import Template, read_template

THREE = [[90.5, 100], [160, 102], [127, 175.25]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("3\n90.5\t100\n160\t102\n127\t175.25\n0\n", "utf-8"),
        ("3\r\n90.5 100\r\n\r\n160 102\r\n127 175.25", "utf-8-sig"),
        ("90,5;100\n160;102\n127;175,25\n", "utf-16"),
        ("3,\n127,175.25\n160,102\n90.5,100\n", "cp1252"),
        ("# pupils, mouth\n(90.5, 100)\n(160, 102)\n(127, 175.25)\n", "utf-8"),
    ],
)
def test_pupils_and_mouth_as_people_type_them(tmp_path, text, encoding):
    (tmp_path / "a.tem").write_bytes(text.encode(encoding))
    assert read_template(tmp_path / "a.tem").named_points().tolist() == THREE


def test_pts_files_count_pixels_from_one(tmp_path):
    text = "version: 1\nn_points:  3\n{\n91.5 101\n161 103\n128 176.25\n}\n"
    (tmp_path / "a.PTS").write_text(text)
    assert read_template(tmp_path / "a.PTS").points.tolist() == THREE


@given(st.lists(st.tuples(*[st.integers(-999, 99999)] * 2), min_size=4, max_size=30))
def test_a_written_template_reads_back_with_its_curves(tmp_path_factory, hundredths):
    template = Template(np.array(hundredths) / 100, ("1", "0", "3", "0 1 2"))
    path = tmp_path_factory.getbasetemp() / "round_trip.tem"
    path.write_text(template.as_tem())
    np.testing.assert_allclose(read_template(path).points, template.points)
    assert read_template(path).curves == template.curves


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "too few points"),
        ("5\n1 2\n3 4\n5 6\n", "3 of 5"),
        ("3\n1 2\nleft eye\n5 6\n", "line 3"),
        ("3\n1 2\n3 nan\n5 6\n", "line 3"),
        ("3\n1 2\n3 1e999\n5 6\n", "line 3"),
        ("3\n1 2\n3 4\n5 6\n7 8\n", "line 5"),
    ],
)
def test_a_bad_template_is_named_with_its_fault(tmp_path, text, cause):
    (tmp_path / "bad.tem").write_text(text)
    with pytest.raises(FacespaceError, match=f"bad.tem.*{cause}"):
        read_template(tmp_path / "bad.tem")
