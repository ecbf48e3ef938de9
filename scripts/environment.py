"""Makes `.venv` and installs the project into it. Needs only the standard library."""

import hashlib
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MACHINES = ("x86_64", "amd64", "arm64", "aarch64")
TORCH = "torch==2.13.0"
# On Linux, the default build of torch brings several GB of CUDA, which is not needed here.
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"


def prepare(extra: str = "") -> Path:
    """Install what is missing or out of date, and return the environment's Python."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs on whatever Python the user has
        sys.exit(f"Recallscope needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    if reason := unsupported():
        sys.exit(f"Recallscope cannot run here: {reason}.")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed{extra and '-'}{extra}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return PYTHON
    if not PYTHON.exists() or not _succeeds(PYTHON, "-m", "pip", "--version", quiet=True):
        _say("Making .venv")
        try:
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        except (OSError, SystemExit, subprocess.CalledProcessError) as error:
            sys.exit(f"Cannot make {VENV} ({error}); on Debian or Ubuntu, install python3-venv.")
    install_torch(PYTHON)
    _say("Installing Recallscope; the first time takes a few minutes")
    if not _pip(PYTHON, "--editable", f"{ROOT}[{extra}]" if extra else str(ROOT)):
        sys.exit("The installation failed, as pip says above; run this again to resume.")
    stamp.write_text(wanted)
    (VENV / "installed").write_text(wanted)
    return PYTHON


def unsupported() -> str:
    """Why this platform cannot work, if it cannot: torch and LanceDB have no build for it."""
    machine = platform.machine().lower()
    if sys.maxsize < 2**32:
        return "it needs a 64-bit Python"
    if sys.platform == "darwin" and machine != "arm64":
        return "on a Mac it needs Apple silicon, and a Python that does not run under Rosetta"
    if sys.platform == "linux" and platform.libc_ver()[0] != "glibc":
        return "on Linux it needs glibc, which Alpine lacks"
    if sys.platform not in ("linux", "darwin", "win32") or machine not in MACHINES:
        return f"it needs Linux, macOS or Windows on x86-64 or Arm, not {sys.platform} on {machine}"
    return ""


def run(*arguments: str) -> None:
    """Become the environment's Python, so that Ctrl+C and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    try:
        sys.exit(subprocess.call(command))
    except KeyboardInterrupt:
        sys.exit(130)


def install_torch(python: Path) -> None:
    """Install the CPU build, unless the environment of `python` has some torch."""
    probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    if _succeeds(python, "-c", probe):
        return
    _say("Installing the CPU build of torch")
    briefly = ("--retries", "0", "--timeout", "10")
    if sys.platform == "linux" and _pip(
        python, TORCH, "--index-url", CPU_BUILDS, *briefly, quiet=True
    ):
        return
    if not _pip(python, TORCH):
        _say(f"There is no {TORCH} for this machine, so pip will choose a release")


def _pip(python: Path, *arguments: str, quiet: bool = False) -> bool:
    options = ("--quiet", "--disable-pip-version-check")
    return _succeeds(python, "-m", "pip", "install", *options, *arguments, quiet=quiet)


def _succeeds(python: Path, *arguments: str, quiet: bool = False) -> bool:
    return subprocess.run([str(python), *arguments], capture_output=quiet).returncode == 0


def _say(message: str) -> None:
    print(f"{message}...", file=sys.stderr, flush=True)
