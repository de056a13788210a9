"""Run BasisFit from a clone, in an environment of its own.

python3 run.py [ARGUMENTS]   open the window, or pass the arguments to `basisfit`
python3 run.py test          run every check; further arguments go to pytest
python3 run.py benchmark     time it beside its peers; further arguments name the benchmarks
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from app.system_libraries import FOR_QT, FOR_WINDOW, missing_packages

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

EXTRAS = ("test", "benchmark")  # each needs those before it
CHECKS = [
    ["-m", "ruff", "check", "."],
    ["-m", "ruff", "format", "--check", "."],
    ["-m", "mypy"],
    ["-c", "from importlinter.cli import lint_imports_command as check; check()"],
]


def say(sentence: str) -> None:
    print(sentence, file=sys.stderr, flush=True)


def install_system_packages(packages: list[str]) -> None:
    """Where that cannot be done, they are named, and the run goes on to see how far it gets."""
    if not packages:
        return
    names = " ".join(packages)
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if not shutil.which("apt-get") or (sudo and not shutil.which("sudo")):
        say(f"BasisFit needs these system packages (as Debian names them): {names}")
        return
    say(f"Installing system packages that BasisFit needs, with apt-get: {names}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)
    install = [*apt, "install", "-y", "--no-install-recommends", *packages]
    if subprocess.run(install, stdout=sys.stderr, check=False).returncode:
        say(f"That failed. Install them with: sudo apt-get install {names}")


def provide_environment(*extras: str) -> None:
    """Installs again only when pyproject.toml has changed, or the clone has moved."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    enough = (EXTRAS[:count] for count in range(len(EXTRAS), len(extras) - 1, -1))
    stamps = [ENVIRONMENT / "-".join(["installed", *each]) for each in enough]
    if PYTHON.exists() and any(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    say(f"Installing BasisFit's libraries into {ENVIRONMENT}. This happens once.")
    if not any(PYTHON.parent.glob("pip{}.{}*".format(*sys.version_info))):  # or another Python's
        try:
            import ensurepip  # noqa: F401
        except ImportError:  # Debian ships it apart from Python
            install_system_packages(["python{}.{}-venv".format(*sys.version_info)])
        venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
    target = f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", target]
    if subprocess.run(install, stdout=sys.stderr, check=False).returncode:
        sys.exit("The libraries could not be installed; pip's message above says why.")
    sources = [str(ROOT / package) for package in ("app", "core")]
    subprocess.run([str(PYTHON), "-m", "compileall", "-q", *sources], check=False)  # as pip would
    stamps[-1].write_text(wanted)


def run_checks(pytest_arguments: list[str]) -> int:
    install_system_packages(missing_packages(FOR_QT))
    provide_environment("test")
    commands = [*CHECKS, ["-m", "pytest", *pytest_arguments]]
    return max([subprocess.call([str(PYTHON), *command], cwd=ROOT) for command in commands])


def run_benchmarks(names: list[str]) -> int:
    install_system_packages(missing_packages(FOR_WINDOW))
    if sys.platform == "linux" and not shutil.which("Xvfb"):
        install_system_packages(["xvfb"])
    provide_environment(*EXTRAS)
    return subprocess.call([str(PYTHON), "-m", "benchmarks", *names], cwd=ROOT)


def run_app(arguments: list[str]) -> int:
    if arguments[:1] != ["fit"]:
        has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        install_system_packages(missing_packages(FOR_WINDOW if has_display else {}))
    elif any(argument.startswith(("--plot", "--report")) for argument in arguments):
        install_system_packages(missing_packages(FOR_QT))
    provide_environment()
    # -P keeps a folder named app or core in the working directory from being imported.
    command = [str(PYTHON), "-P", "-m", "app.main", *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 15):
        sys.exit("BasisFit needs Python 3.15 or later.")
    if arguments[:1] == ["test"]:
        return run_checks(arguments[1:])
    if arguments[:1] == ["benchmark"]:
        return run_benchmarks(arguments[1:])
    return run_app(arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
