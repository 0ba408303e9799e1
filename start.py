"""Set facespace up in `.venv`, from any Python 3.9 or later, and then run a command.

python start.py app                      open the app
python start.py demo [STUDY]             or any other command of facespace
python start.py test [PYTEST OPTIONS]    run the tests
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PINS_FILE = "pins.txt"
IS_WINDOWS = sys.platform == "win32"

# The installer has an environment of its own, as it may have to replace `.venv`.
UV_VENV = ROOT / ".uv"
UV_VERSION = "0.14.0"

# PsychoPy's libraries have Windows wheels for no other version, and only for 64-bit x86.
PYTHON_VERSION = "3.11"
PYTHON_REQUEST = f"cpython-{PYTHON_VERSION}" + ("-windows-x86_64" if IS_WINDOWS else "")
IS_SUITABLE = f"""
import sys, sysconfig
assert sys.version.startswith("{PYTHON_VERSION}.")
assert sys.platform != "win32" or sysconfig.get_platform() == "win-amd64"
"""

# Python runs this line as it starts. Without it, a script beside a folder named facespace, such as
# this one, would import that folder as an empty package.
OWN_FINDER_FIRST = 'import sys; sys.meta_path.sort(key=lambda f: "___facespace" not in repr(f))\n'

# What the tests need, by Debian's names: a virtual screen, OpenGL, fonts and a browser.
SYSTEM_PACKAGES = [
    *("xvfb", "libglu1-mesa", "libgl1-mesa-dri", "libfontconfig1", "fonts-dejavu-core"),
    "chromium",
]

# What the installers print, and what it means. The first that fits is the cause.
CAUSES = {
    r"no space left|not enough space|disk quota": (
        "The disk is full. facespace needs about 3 GB: free some space, and start again."
    ),
    r"ensurepip is not available|no module named.{1,2}(ensurepip|venv)": (
        "This Python cannot make environments. Run: sudo apt install python3-venv"
    ),
    r"used by another process|os error 32": (
        "A file in .venv is in use. Close facespace and every Python window, and start again."
    ),
    r"permission denied|access is denied|read-only file system|operation not permitted": (
        "A file could not be written. Close facespace if it is running. If it is not, move this "
        "folder to a place of your own, such as your home folder."
    ),
    r"name too long|extension is too long|long.path support": (
        "This folder's path is too long. Move the folder nearer to the top of the drive."
    ),
    r"invalid peer certificate|certificate.verify.failed": (
        "The download's certificate is not trusted. Check the computer's date, and ask whoever "
        "runs your network for its certificate."
    ),
    r"python-build-standalone|no interpreter found|no download found": (
        f"Python {PYTHON_VERSION} is not on this computer, and could not be downloaded. Check the "
        f"connection, or install any 64-bit Python {PYTHON_VERSION} yourself, and start again."
    ),
    r"failed to fetch|error sending request|connection broken|timed out|network.{1,20}disabled": (
        "The packages could not be downloaded. The first start needs the internet: check the "
        "connection and any proxy, and start again."
    ),
    r"matching platform tag|no usable wheels|wheels are required": (
        "A library has no ready-made package for this system. facespace needs 64-bit Windows 10, "
        "macOS 13 on Apple silicon, macOS 14 on Intel, or x86-64 Linux with glibc 2.28, or later."
    ),
    r"no solution found|no matching distribution": (
        f"The package index does not offer what pyproject.toml and {PINS_FILE} ask for. If you "
        "changed pyproject.toml, run: python .ci/pins.py renew"
    ),
}


def program(environment: Path, name: str) -> str:
    if IS_WINDOWS:
        return str(environment / "Scripts" / f"{name}.exe")
    return str(environment / "bin" / name)


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def cause_of(output: str) -> str:
    one_line = " ".join(output.split())
    for pattern, cause in CAUSES.items():
        if re.search(pattern, one_line, re.IGNORECASE):
            return cause
    return "The installer's own message is above."


def run_step(*command: str) -> None:
    """Run one step of the set-up. If it fails, show its output and stop with the cause."""
    step = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if step.returncode != 0:
        output = step.stdout.decode(errors="replace")
        sys.exit(f"{output}\nfacespace could not be set up. {cause_of(output)}")


def get_uv() -> list[str]:
    """The command that starts uv, which finds or downloads Python and installs the libraries."""
    uv = program(UV_VENV, "uv")
    stamp = UV_VENV / f"uv-{UV_VERSION}"
    if not (stamp.exists() and succeeds(uv, "--version")):
        run_step(sys.executable, "-m", "venv", "--clear", str(UV_VENV))
        pip = [program(UV_VENV, "python"), "-m", "pip", "--disable-pip-version-check"]
        run_step(*pip, "install", "--only-binary=:all:", f"uv=={UV_VERSION}")
        stamp.touch()
    return [uv, "--system-certs"]  # a university's proxy has its certificate only there


def installation_state() -> str:
    """A digest that changes with the requirements, the folder's place, or an installed library."""
    libraries = [*VENV.glob("Lib/site-packages/*.dist-info"), *VENV.glob("lib/*/*/*.dist-info")]
    digest = hashlib.sha256()
    digest.update((ROOT / "pyproject.toml").read_bytes())
    digest.update((ROOT / PINS_FILE).read_bytes())
    for path in sorted(libraries):
        digest.update(bytes(path))
    return digest.hexdigest()


def install(extras: str = "") -> None:
    """Bring `.venv` to the pinned versions. Once it is there, this needs no network."""
    python = program(VENV, "python")
    has_suitable_python = succeeds(python, "-I", "-S", "-c", IS_SUITABLE)
    stamp = VENV / f"installed{extras}"
    if has_suitable_python and stamp.exists() and stamp.read_text() == installation_state():
        return

    print("Setting facespace up in .venv. The first time takes a few minutes.", flush=True)
    uv = get_uv()
    if not has_suitable_python:
        if IS_WINDOWS and Path(sys.prefix) == VENV:  # Windows cannot delete a running program
            sys.exit("Another Python made .venv, which is active. Type deactivate, and try again.")
        options = ["--clear", "--force", "--seed", "--relocatable", "--no-project"]
        run_step(*uv, "venv", *options, "--python", PYTHON_REQUEST, str(VENV))
    # The pins go by a relative path, as uv would split one that has a space.
    pinned = ["--only-binary=:all:", "--constraints", PINS_FILE, "--build-constraints", PINS_FILE]
    target = ["--python", python, "--compile-bytecode"]  # or the first commands would be slow
    run_step(*uv, "pip", "install", *target, *pinned, "--editable", f".{extras}")
    for libraries in [*VENV.glob("Lib/site-packages"), *VENV.glob("lib/*/site-packages")]:
        (libraries / "facespace.pth").write_text(OWN_FINDER_FIRST)
    stamp.write_text(installation_state())


def install_system_packages() -> None:
    """On Debian and Ubuntu, install what the tests need, if that takes no password."""
    if sys.platform != "linux" or succeeds("dpkg", "--status", *SYSTEM_PACKAGES):
        return
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"]
    if shutil.which("apt-get"):
        print(f"Installing {', '.join(SYSTEM_PACKAGES)}.", flush=True)
        succeeds(*apt, "update")
        if succeeds(*apt, "install", "--no-install-recommends", *SYSTEM_PACKAGES):
            return
    print(f"The window and browser tests need these packages: {' '.join(SYSTEM_PACKAGES)}")


def hand_over(*command: str) -> int:
    """Let another program take this one's place, so that Ctrl-C is left to it."""
    sys.stdout.flush()
    if not IS_WINDOWS:
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call(command)


def main(arguments: list[str]) -> int | str | None:
    if not arguments or arguments[0] in ("-h", "--help"):
        return __doc__
    if arguments[0] == "test":
        install_system_packages()
        install("[dev]")
        os.chdir(ROOT)
        return hand_over(program(VENV, "python"), "-m", "pytest", "-n", "2", *arguments[1:])
    install()
    return hand_over(program(VENV, "facespace"), *arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("The set-up was stopped. Start again to finish it.")
