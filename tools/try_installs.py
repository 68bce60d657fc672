"""Install the course in each way that the README offers, and run a lesson outside the checkout.

uv run python tools/try_installs.py [NAME ...]

It needs git, uv and micromamba, and installs what is committed. Each install goes in a folder with
spaces and Hangul in its name, and is made read-only before it is used.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLDEST, NEWEST = "3.11", "3.14"  # the last is the newest that Numba supports
LESSON = "00_start_here.ipynb"
INSTALLS = {
    "wheel-oldest-lowest": ("wheel", OLDEST, "lowest-direct"),
    "wheel-newest": ("wheel", NEWEST, "highest"),
    "git-oldest-lowest": ("git", OLDEST, "lowest-direct"),
    "git-newest": ("git", NEWEST, "highest"),
    "conda-oldest-lowest": ("conda", OLDEST, "lowest-direct"),
    "conda-newest": ("conda", NEWEST, "highest"),
}


def run(*command: object, cwd: Path, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def micromamba(*arguments: object, cwd: Path) -> None:
    run("micromamba", "create", "--yes", "--always-copy", *arguments, cwd=cwd)


def install(kind: str, python: str, resolution: str, folder: Path) -> Path:
    """Returns the environment. Only conda keeps the source, which it installs as editable."""
    source, prefix = folder / "source", folder / "environment"
    run("git", "clone", "--quiet", ROOT, source, cwd=folder)
    if kind == "conda":
        text = (
            (source / "environment.yml")
            .read_text()
            .replace(f"python>={OLDEST}", f"python={python}")
        )
        lowest = re.sub(r">=([\d.]+)", r"=\1", text)
        (source / "environment.yml").write_text(text if resolution == "highest" else lowest)
        micromamba("--prefix", prefix, "--file", "environment.yml", cwd=source)
    else:
        micromamba("--prefix", prefix, "--channel", "conda-forge", f"python={python}", cwd=folder)
        package = f"course @ git+{source.as_uri()}"
        if kind == "wheel":
            run("uv", "build", "--wheel", "--out-dir", folder, cwd=source)
            package = f"course @ {next(folder.glob('*.whl')).as_uri()}"
        # To uv, only what is named here is direct, so the project's own list is named too.
        listed = ["--requirements", source / "pyproject.toml", "--resolution", resolution]
        run(
            "uv",
            "pip",
            "install",
            "--link-mode=copy",
            "--python",
            prefix,
            *listed,
            package,
            cwd=folder,
        )
        shutil.rmtree(source)
    return prefix


def run_a_lesson(prefix: Path, folder: Path) -> str:
    home = folder / "집 home"
    home.mkdir()
    environment = {"HOME": str(home), "PATH": f"{prefix / 'bin'}{os.pathsep}{os.defpath}"}
    # Root may write anywhere, unless it gives that power up.
    humble = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (
        not os.getuid()
    )

    def inside(*command: object) -> str:
        return run(*humble, *command, cwd=home, environment=environment)

    run("chmod", "-R", "a-w", prefix, *folder.glob("source"), cwd=folder)
    inside("python", "-c", "import os, course; assert not os.access(course.__path__[0], os.W_OK)")
    inside("course", "lessons", "내 수업")
    inside("jupyter", "execute", f"내 수업/{LESSON}")
    if ",".join(['"right"'] * 3) not in inside(
        "course", "check", "--csv", f"내 수업/solutions/{LESSON}"
    ):
        raise RuntimeError("the worked solutions did not pass")
    versions = "import numba, numpy, sys\n"
    versions += "print(sys.version.split()[0], numba.__version__, numpy.__version__)"
    return "Python {}, Numba {}, NumPy {}".format(*inside("python", "-c", versions).split())


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - INSTALLS.keys():
        sys.exit(f"there is no install {min(unknown)}; they are {', '.join(INSTALLS)}")
    failed = False
    for name in sys.argv[1:] or INSTALLS:
        with tempfile.TemporaryDirectory(prefix="게임 and search ") as scratch:
            try:
                prefix = install(*INSTALLS[name], Path(scratch))
                print(f"{name}: {run_a_lesson(prefix, Path(scratch))}", flush=True)
            except RuntimeError as error:
                failed = True
                print(f"{name}: FAILED. {error}")
    sys.exit(failed)
