import io

import pytest
from PIL import Image

from facespace import FacespaceError
from facespace.stimuli.photos.sources import find_photographs

POINTS = b"90 100\n160 100\n127 175\n"


def image_file(kind="PNG"):
    content = io.BytesIO()
    Image.new("RGB", (32, 32), "tan").save(content, kind)
    return content.getvalue()


def find(folder, files):
    """The faces' names with their templates' names, and the reasons for passing over files."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    found = find_photographs(folder)
    faces = {source.name: source.template and source.template.name for source in found.sources}
    reasons = {path.relative_to(folder).as_posix(): why for path, why in found.passed_over.items()}
    return faces, reasons


def test_hidden_files_documents_and_studies_are_passed_over_in_silence(tmp_path):
    images = ["Zoë.JPG", "sub/b.png", "._c.jpg", ".git/d.png", "old/f.png", "__MACOSX/g.jpg"]
    others = {"zoë.TEM": POINTS, "old/study.toml": b"", "README": b"Hello", "Zoë.txt": b"Notes"}
    binary = dict.fromkeys(["Thumbs.db", "labels.xlsx", "Zoë.MOV"], b"\0\1")
    faces, reasons = find(tmp_path, dict.fromkeys(images, image_file()) | others | binary)
    assert list(faces.items()) == [("b", None), ("Zoë", "zoë.TEM")]
    assert not reasons


def test_an_image_is_found_whatever_its_suffix(tmp_path):
    files = {"a.avif": "AVIF", "b.gif": "GIF", "c.normal": "GIF", "d": "JPEG", "e.txt": "PNG"}
    files |= {"f.happy": "GIF", "f.sad": "GIF"}
    faces, reasons = find(tmp_path, {name: image_file(kind) for name, kind in files.items()})
    assert list(faces) == ["a", "b", "c", "d", "e", "f.happy", "f.sad"]
    assert not reasons


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("anna.NEF", image_file("TIFF"), "raw file"),
        ("ben.jxl", b"\0\0\0\x0cJXL ", "not an image that can be read"),
        ("more.zip", b"PK\3\4\0\0", "not an image that can be read"),
        ("anna.gif", image_file("GIF"), "anna.png has the same stem"),
        ("anna.jpg", b"damaged", "anna.png has the same stem"),
        ("anna (1).tem", POINTS, "has no photograph"),
        ("templates/anna.tem", POINTS, "has no photograph"),
        ("anna.pts", POINTS, "anna.tem is used"),
        ("anna.tem.txt", POINTS, "must end in .tem"),
        ("anna.txt", POINTS, "must end in .tem"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_may_be_a_photograph_or_a_template_is_named(tmp_path, name, content, reason):
    faces, reasons = find(tmp_path, {"anna.png": image_file(), "anna.tem": POINTS, name: content})
    assert faces == {"anna": "anna.tem"}
    assert list(reasons) == [name]
    assert reason in reasons[name]


def test_only_stems_that_repeat_are_named_by_their_folders(tmp_path):
    images = dict.fromkeys(["p1/1.png", "p2/day1/1.png", "1.png", "p2/ben.png"], image_file())
    faces, _ = find(tmp_path, images | {"p1/1.tem": POINTS})
    assert faces == {"1": None, "ben": None, "p1_1": "1.tem", "p2_day1_1": None}


def test_two_photographs_that_would_have_one_name_are_refused(tmp_path):
    with pytest.raises(FacespaceError, match=r"(?i)b\.jpg and .*b\.png have the same stem"):
        find(tmp_path, {"B.jpg": image_file("JPEG"), "b.png": image_file()})
