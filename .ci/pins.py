"""The version of every library that start.py installs.

python .ci/pins.py renew    write pins.txt, with the newest versions that every system can have
python .ci/pins.py check    fail unless pins.txt is complete, and has wheels for every system
"""

from __future__ import annotations

import os
import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
START = runpy.run_path(str(ROOT / "start.py"))
PINS = ROOT / START["PINS_FILE"]
HEADER = "# The versions that CI tests and start.py installs. To renew: python .ci/pins.py renew\n"


class System(NamedTuple):
    """The oldest system of one kind. `platform` is uv's name for it, and `marker` is pip's."""

    platform: str
    marker: str
    macos: str = ""


MAC = "sys_platform == 'darwin' and platform_machine"
SYSTEMS = [
    System("aarch64-apple-darwin", f"{MAC} == 'arm64'", macos="13.0"),
    System("x86_64-apple-darwin", f"{MAC} == 'x86_64'", macos="14.0"),
    System("x86_64-manylinux_2_28", "sys_platform == 'linux'"),
    System("x86_64-pc-windows-msvc", "sys_platform == 'win32'"),
]
Versions = dict[str, str]  # by the library's name


def resolve(system: System, preferred: Versions, *options: str) -> Versions:
    """The libraries of one system, from wheels alone, at the `preferred` versions if possible."""
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = system.macos or "14.0"
    with TemporaryDirectory() as folder:
        output = Path(folder, "versions.txt")  # uv keeps the versions that it finds there
        output.write_text("".join(f"{name}=={version}\n" for name, version in preferred.items()))
        START["run_step"](
            *START["get_uv"](),
            *("pip", "compile", "pyproject.toml", "--all-extras", "--only-binary=:all:"),
            *("--python-version", START["PYTHON_VERSION"], "--python-platform", system.platform),
            *("--no-header", "--no-annotate", "--output-file", str(output), *options),
        )
        return dict(line.split("==") for line in output.read_text().split())


def pins_text(resolved: dict[System, Versions]) -> str:
    """A line for each library or, where the systems cannot agree, for each of its versions."""
    markers: dict[str, dict[str, list[str]]] = {}  # by name, and then by version
    for system, versions in resolved.items():
        for name, version in versions.items():
            markers.setdefault(name, {}).setdefault(version, []).append(system.marker)
    lines = [HEADER]
    for name, by_version in sorted(markers.items()):
        for version, where in by_version.items():
            condition = f" ; {' or '.join(where)}" if len(by_version) > 1 else ""
            lines.append(f"{name}=={version}{condition}\n")
    return "".join(lines)


def renew() -> None:
    """Each system lowers the versions that it has no wheel of. A second round tells the others."""
    shared: Versions = {}
    resolved = {}
    for system in [*SYSTEMS, *SYSTEMS]:
        resolved[system] = resolve(system, shared)
        shared.update(resolved[system])
    PINS.write_bytes(pins_text(resolved).encode())


def check() -> None:
    resolved = {system: resolve(system, {}, "--constraints", PINS.name) for system in SYSTEMS}
    differences = set(pins_text(resolved).splitlines()) ^ set(PINS.read_text().splitlines())
    if differences:
        sys.exit(
            f"{PINS.name} does not fit pyproject.toml, in: {', '.join(sorted(differences))}. "
            "Run: python .ci/pins.py renew"
        )
    print(f"The pins are wheels on {', '.join(system.platform for system in SYSTEMS)}.")


if __name__ == "__main__":
    jobs = {"renew": renew, "check": check}
    if len(sys.argv) != 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]]()
