import pytest

from facespace.app.kept import Kept


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    return tmp_path


def texts(folder, *endings):
    return [path.read_text() for path in sorted(folder.glob("*.txt"))] + list(endings)


def test_a_reading_serves_until_one_of_its_files_changes_comes_or_goes(folder):
    kept = Kept(texts, "*.txt")
    first = kept(folder)
    (folder / "unrelated.csv").write_text("other")
    assert kept(folder) is first
    (folder / "a.txt").write_text("three")
    assert kept(folder) == ["three"]
    (folder / "b.txt").write_text("four")
    assert kept(folder) == ["three", "four"]
    (folder / "a.txt").unlink()
    assert kept(folder) == ["four"]


def test_only_the_latest_results_are_kept_and_each_for_its_own_arguments(folder):
    kept = Kept(texts, "*.txt", most=2)
    first, second, third = (kept(folder, ending) for ending in "xyz")
    assert third == ["one", "z"]
    assert kept(folder, "y") is second
    assert kept(folder, "x") is not first


def test_a_file_that_changes_during_a_reading_is_read_again(folder):
    def read_while_another_writes(folder):
        found = texts(folder)
        (folder / "a.txt").write_text("three")
        return found

    kept = Kept(read_while_another_writes, "*.txt")
    assert [kept(folder), kept(folder)] == [["one"], ["three"]]
