import hashlib
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import facespace
from facespace import FacespaceError
from facespace.stimuli.photos import london


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server with a made-up set under the published names."""
    served = tmp_path / "served"
    served.mkdir()
    archive = served / london.PHOTOGRAPHS
    with zipfile.ZipFile(archive, "w") as packed:
        for name in ("front/001_03.jpg", "front/001_03.tem", "__MACOSX/front/._001_03.jpg"):
            packed.writestr(name, name)
    (served / london.LABELS).write_text("face_id,face_gender\n001,female\n")
    digest = hashlib.md5(archive.read_bytes()).hexdigest()
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(london, "SERVER", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setattr(london, "PHOTOGRAPHS_CHECKSUM", f"md5:{digest}")
        yield served
        running.shutdown()


def test_the_set_arrives_with_its_labels_and_citation(server, tmp_path):
    result = facespace.fetch("london", tmp_path / "set")
    names = sorted(path.name for path in (tmp_path / "set").glob("[!.]*"))
    assert names == ["001_03.jpg", "001_03.tem", "london_info.csv"]
    assert "DeBruine" in str(result)
    (tmp_path / "set/001_03.tem").write_text("corrected")
    with pytest.raises(FacespaceError, match=r"001_03\.tem.*would be lost"):
        facespace.fetch("london", tmp_path / "set")
    assert (tmp_path / "set/001_03.tem").read_text() == "corrected"


@pytest.mark.parametrize("file", [london.PHOTOGRAPHS, london.LABELS])
@pytest.mark.parametrize("missing", [False, True])
def test_a_wrong_or_missing_file_leaves_nothing_and_says_what_to_do(
    server, tmp_path, file, missing
):
    (server / file).write_text("<html>Sign in</html>")
    if missing:
        (server / file).unlink()
    with pytest.raises(FacespaceError, match=f"{'failed' if missing else 'not the'}.*by hand"):
        facespace.fetch("london", tmp_path / "set")
    assert not (tmp_path / "set").exists()
