"""Set facespace up in `.venv`, with nothing but Python, and then run the demo or the tests.

python start.py demo [STUDY]
python start.py test [PYTEST OPTIONS]
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = str(PROGRAMS / "python")
# Debian's names for a virtual screen, OpenGL and fonts, which the window tests need.
SYSTEM_PACKAGES = ["xvfb", "libglu1-mesa", "libgl1-mesa-dri", "libfontconfig1", "fonts-dejavu-core"]


def install(extras: str) -> None:
    """Install facespace into `.venv`, unless it is there with today's requirements."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 12):
        sys.exit("facespace needs Python 3.11 (or 3.12, except on Windows), as PsychoPy does.")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ROOT / ".venv" / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=sys.platform != "win32")
    command = [PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    if subprocess.call([*command, "-e", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed. Check the connection and pip's message above.")
    stamp.write_text(wanted)


def install_system_packages() -> None:
    if shutil.which("apt-get") and sys.platform == "linux":
        states = subprocess.run(["dpkg", "-s", *SYSTEM_PACKAGES], capture_output=True)
        root = [] if os.geteuid() == 0 else ["sudo", "-n"]
        apt = [*root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"]
        if states.returncode == 0:
            return
        if shutil.which(apt[0]):
            subprocess.call([*apt, "update"])
            if subprocess.call([*apt, "install", *SYSTEM_PACKAGES], stdout=subprocess.DEVNULL) == 0:
                return
    elif shutil.which("Xvfb"):
        return
    print(f"The window tests need Linux, and these packages: {' '.join(SYSTEM_PACKAGES)}")


def main(job: str = "", *arguments: str) -> int | str | None:
    if job == "demo":
        install("")
        return subprocess.call([str(PROGRAMS / "facespace"), "demo", *arguments])
    if job == "test":
        install_system_packages()
        install("[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "2", *arguments], cwd=ROOT)
    return __doc__


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
