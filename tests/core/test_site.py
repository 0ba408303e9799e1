"""The manual builds as a site, with no broken link and nothing from the network."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.not_on_windows("the site is the same on every system")

ROOT = Path(__file__).parents[2]
BESIDE_THE_MANUAL = ["README.md", "CHANGELOG.md", "CITATION.cff", "LICENSE", "data/README.md"]


def build(folder):
    """Build the pages in `folder`/docs, by the configuration beside them."""
    command = [sys.executable, "-m", "zensical", "build", "--strict"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.fixture
def whole_project(tmp_path):
    """The README, the changelog and all that they may link to, as the pages of one site."""
    pages = tmp_path / "docs"
    shutil.copytree(ROOT / "docs", pages / "docs")
    (pages / "data").mkdir()
    for name in BESIDE_THE_MANUAL:
        shutil.copy(ROOT / name, pages / name)
    without_the_order = (ROOT / "mkdocs.yml").read_text("utf-8").partition("\nnav:")[0]
    (tmp_path / "mkdocs.yml").write_text(without_the_order, "utf-8")
    return tmp_path


def test_the_site_builds_strictly_and_loads_nothing_from_the_network(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    shutil.copy(ROOT / "mkdocs.yml", tmp_path)
    built = build(tmp_path)
    assert built.returncode == 0, built.stderr
    for page in ROOT.glob("docs/*.md"):
        html = (tmp_path / f"site/{page.stem}.html").read_text("utf-8")
        loaded = re.findall(r'<(?:script|link|img)\b[^>]*\b(?:src|href)="([^"]+)"', html)
        assert loaded and [address for address in loaded if "//" in address] == []


def test_every_page_has_its_place_in_the_order():
    in_order = re.findall(r": (\S+\.md)$", (ROOT / "mkdocs.yml").read_text("utf-8"), re.MULTILINE)
    assert sorted(in_order) == sorted(page.name for page in ROOT.glob("docs/*.md"))


def test_the_links_of_the_readme_and_the_changelog_hold(whole_project):
    built = build(whole_project)
    assert built.returncode == 0, built.stderr


def test_a_missing_anchor_page_or_picture_fails_the_check(whole_project):
    broken = {
        "README.md": "[a](docs/app.md#gone)",
        "CHANGELOG.md": "[b](docs/lost.md)",
        "docs/app.md": "![c](images/absent.png)",
    }
    for name, link in broken.items():
        with (whole_project / "docs" / name).open("a", encoding="utf-8") as page:
            page.write(f"\n{link}\n")
    built = build(whole_project)
    assert built.returncode != 0
    for kind in ("anchor", "page", "image"):
        assert f"{kind} does not exist" in built.stderr
