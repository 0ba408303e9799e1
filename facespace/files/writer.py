"""The one writer of every command's output.

    with writing(folder, "analyse") as draft:
        draft.write("index.html", page)

When the block ends, all of the draft reaches the folder, or none of it. A file is replaced or
removed only while it is as facespace wrote it, so a user's own or edited file is never lost.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.disk import flush_to_disk
from facespace.files.drafts import STUDY_FILE, Move, locked, move_all, new_draft, recover
from facespace.files.ledger import LEDGER_FILE, UNVERIFIED, Ledger, Output, checksum, file_checksum
from facespace.files.names import as_on_disk, remedy_for
from facespace.files.release1 import written_by_release_1
from facespace.files.text import PathLike, name_key
from facespace.progress import allow_cancelling
from facespace.wording import count, some

STUDY_OWN_FOLDERS = ("stimuli", "space", "sessions", "pilot", "simulated")
Content = str | bytes


class Draft:
    """The files that a command is about to write. Several threads may add to it.

    Names are paths from `folder`, with forward slashes. Afterwards, `notes` tell the user of any
    files that were moved aside.
    """

    def __init__(self, folder: Path, home: Path, waiting_room: Path) -> None:
        self.folder = folder
        self.notes: list[str] = []
        self._home = home
        self._waiting_room = waiting_room
        self._written: dict[str, str] = {}
        self._updates: dict[str, Callable[[], Content]] = {}
        self._removed: set[str] = set()
        self._made_folders: set[Path] = set()
        self._discarded: list[Output] = []

    def write(self, name: str, content: Content) -> str:
        """Add a file, and return its SHA-256 checksum. Text is written as UTF-8."""
        self._written[name] = self._store(self.folder / name, content)
        return self._written[name]

    def update(self, name: str, new_content: Callable[[], Content]) -> None:
        """Add a file that users may edit too, such as `study.toml`. No later run removes it.

        `new_content` is called at the last moment, under the lock. It reads the file as it then
        is, and keeps what the user put there. If it raises an error, nothing is changed.
        """
        self._updates[name] = new_content

    def remove(self, name: str) -> None:
        """Remove a file that an earlier run of this command wrote."""
        self._removed.add(name)

    def discard(self, output: Output) -> None:
        """Remove another command's output from this study. Edited files are moved aside."""
        self._discarded.append(output)

    def _from_home(self, path: Path) -> str:
        return path.relative_to(self._home).as_posix()

    def _store(self, target: Path, content: Content, *, flush: bool = False) -> str:
        data = content.encode() if isinstance(content, str) else content
        path = self._waiting_room / "new" / self._from_home(target)
        try:
            if path.parent not in self._made_folders:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._made_folders.add(path.parent)
            with path.open("wb") as file:
                file.write(data)
                if flush:  # it cannot be made again, so it must outlast a power cut
                    flush_to_disk(file)
        except OSError as error:
            raise _cannot_write(target, error) from None
        return checksum(data)

    def _commit(self, command: str, source: str, adds: bool) -> None:
        """Check what is in the way, and then move the old files out and the new ones in."""
        earlier = _earlier_output(self._home, self.folder, command)
        gone = self._removed if adds else set(earlier.files)
        moves = self._clear(earlier, gone | set(self._written), self._written, may_refuse=True)

        ledger = Ledger.read(self._home)
        for output in self._discarded:
            moves += self._clear(output, set(output.files), {}, may_refuse=False)
            ledger.record(output.model_copy(update={"files": {}}))
        gone_keys = {name_key(name) for name in gone | set(self._written)}
        kept = {
            name: digest
            for name, digest in earlier.files.items()
            if name_key(name) not in gone_keys
        }
        files = dict(sorted((kept | self._written).items()))
        if files or earlier.files:
            ledger.record(earlier.model_copy(update={"files": files, "source": source}))

        arrivals = {self.folder / name: digest for name, digest in self._written.items()}
        updates = {self.folder / name: make() for name, make in self._updates.items()}
        updates[self._home / LEDGER_FILE] = ledger.model_dump_json(indent=1)
        for path, content in updates.items():
            arrivals[path] = self._store(path, content, flush=True)
            if path.exists():
                moves.append(self._move_to_old(path))
        for path, digest in arrivals.items():
            target = self._from_home(path)
            moves.append(Move(f"{self._waiting_room.name}/new/{target}", target, digest))
        move_all(self._home, self._waiting_room, moves)

    def _move_to_old(self, path: Path) -> Move:
        name = self._from_home(path)
        return Move(name, f"{self._waiting_room.name}/old/{name}")

    def _clear(
        self, earlier: Output, names: set[str], new: dict[str, str], *, may_refuse: bool
    ) -> list[Move]:
        """The moves that take these files of an output's folder out of the way."""
        folder = self._home / earlier.folder
        as_written = {name_key(name): digest for name, digest in earlier.files.items()}
        moves, doubtful, users_own = [], [], []
        for name in _present(folder, names):
            path, known = folder / name, as_written.get(name_key(name))
            if path.is_file() and file_checksum(path) in (known, new.get(name)):
                moves.append(self._move_to_old(path))
            elif path.is_file() and (known == UNVERIFIED or not may_refuse):
                doubtful.append(name)
            elif may_refuse:
                users_own.append(name)
        if users_own:
            raise FacespaceError(
                f"{folder} holds {some(users_own)}, which facespace did not write, or which has "
                "been edited since, and which would be lost. Move or rename it, or write to "
                "another folder."
            )
        return moves + self._move_aside(folder, doubtful)

    def _move_aside(self, folder: Path, names: list[str]) -> list[Move]:
        """Keep files beside their folder, as a shared export must not go on holding them."""
        if not names:
            return []
        is_study = (folder / STUDY_FILE).exists()
        stem = folder / "earlier" if is_study else folder.with_name(f"{folder.name}_earlier")
        aside, number = stem, 1
        while aside.exists():
            number += 1
            aside = stem.with_name(f"{stem.name}_{number}")
        self.notes.append(
            f"Moved {count(len(names), 'older file')} to {aside}, in case you had edited any. "
            "Delete that folder if you need nothing in it."
        )
        aside_from_home = Path(os.path.relpath(aside, self._home)).as_posix()
        return [Move(self._from_home(folder / name), f"{aside_from_home}/{name}") for name in names]


def _present(folder: Path, names: set[str]) -> list[str]:
    """The names that exist inside `folder`, as the disk spells them, and once for each file."""
    present: list[str] = []
    by_key: dict[str, list[Path]] = {}
    is_empty = not folder.is_dir() or not any(folder.glob("[!.]*"))
    for name in sorted(names):
        if is_empty and not name.startswith("."):  # a first build need not look for each file
            continue
        is_inside = not Path(name).anchor and ".." not in Path(name).parts
        path = as_on_disk(folder, name)
        if is_inside and path.exists():
            alike = by_key.setdefault(name_key(name), [])
            if not any(path.samefile(other) for other in alike):
                alike.append(path)
                present.append(path.relative_to(folder).as_posix())
    return present


def _cannot_write(path: Path, error: OSError) -> FacespaceError:
    usual_remedy = "Check that the disk has room, and that you may write to that folder."
    return FacespaceError(
        f"Cannot write {path}: {error.strerror or error}. Nothing was changed. "
        f"{remedy_for(error, usual_remedy)}"
    )


def _home_of(folder: Path) -> Path:
    """Where a folder's ledger and drafts are: in the study that holds it, or else in itself."""
    for candidate in (folder, *folder.parents):
        if (candidate / STUDY_FILE).is_file():
            return candidate
    return folder


def _earlier_output(home: Path, folder: Path, command: str) -> Output:
    from_home = folder.relative_to(home).as_posix()
    recorded = Ledger.read(home).find(command, from_home)
    if recorded is not None:
        return recorded
    return Output(command=command, folder=from_home, files=written_by_release_1(command, folder))


def earlier_output(folder: PathLike, command: str) -> Output:
    """What `command` has written to `folder` so far. Its `files` are empty if it has not."""
    resolved = Path(folder).resolve()
    return _earlier_output(_home_of(resolved), resolved, command)


def _check_folder(folder: Path, home: Path) -> None:
    if folder.is_file():
        raise FacespaceError(f"{folder} is a file. Name a folder to write to.")
    first_part = folder.relative_to(home).parts[:1]
    if first_part and first_part[0].casefold() in STUDY_OWN_FOLDERS:
        raise FacespaceError(
            f"{home / first_part[0]} is kept for the study's own files. "
            "Name another folder with `out`."
        )


@contextmanager
def writing(
    folder: PathLike, command: str, *, adds: bool = False, source: str = "", is_study: bool = False
) -> Iterator[Draft]:
    """Yield a draft, which reaches `folder` whole if the block succeeds, and otherwise not at all.

    The draft replaces all that `command` wrote there before. With `adds`, earlier files stay unless
    the draft writes or removes them. `source` is recorded, for `earlier_output`. `is_study` says
    that `folder` is a study, or is about to become one.
    """
    folder = Path(folder).resolve()
    home = folder if is_study else _home_of(folder)
    _check_folder(folder, home)
    new_folders = [path for path in (home, *home.parents) if not path.exists()]
    try:
        home.mkdir(parents=True, exist_ok=True)
        recover(home)
        recover(folder)  # release 1 kept its drafts here
        with new_draft(home) as waiting_room:
            draft = Draft(folder, home, waiting_room)
            yield draft
            allow_cancelling()
            with locked(home):
                recover(home)  # another command may have been killed meanwhile
                draft._commit(command, source, adds)
    except OSError as error:
        if error.filename and ".draft-" not in str(error.filename):
            raise  # it names a file that the user knows
        raise _cannot_write(folder, error) from None
    finally:
        for path in new_folders:
            with suppress(OSError):  # they stay unless they are empty
                path.rmdir()
