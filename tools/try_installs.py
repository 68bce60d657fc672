"""Install the course in each way that the README offers, and run a lesson outside the checkout.

uv run python tools/try_installs.py [NAME ...]

It needs git, uv and micromamba, and installs what is committed. Each install goes in a folder with
spaces and Hangul in its name, and is made read-only before it is used.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.version import Version

ROOT = Path(__file__).resolve().parent.parent
OLDEST, NEWEST = "3.11", "3.14"  # the last is the newest that Numba supports
NEWEST_ON_CONDA = "3.13"  # conda-forge builds Numba for none later
LESSON = "00_start_here.ipynb"
INSTALLS = {
    "wheel-oldest-lowest": ("wheel", OLDEST, "lowest-direct"),
    "wheel-newest": ("wheel", NEWEST, "highest"),
    "git-oldest-lowest": ("git", OLDEST, "lowest-direct"),
    "git-newest": ("git", NEWEST, "highest"),
    "conda-oldest-lowest": ("conda", OLDEST, "lowest-direct"),
    "conda-newest": ("conda", NEWEST_ON_CONDA, "highest"),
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


def lowest(name: str, bound: str) -> str:
    """conda-forge does not have every release, so this is the first at or above the bound."""
    found = run("micromamba", "search", "--json", "--channel", "conda-forge", name, cwd=ROOT)
    versions = {package["version"] for package in json.loads(found)["result"]["pkgs"]}
    releases = [Version(version) for version in versions if re.fullmatch(r"[\d.]+", version)]
    return f"{name}={min(release for release in releases if release >= Version(bound))}"


def install(kind: str, python: str, resolution: str, folder: Path) -> Path:
    """Returns the environment. Only conda keeps the source, which it installs as editable."""
    source, prefix = folder / "source", folder / "environment"
    run("git", "clone", "--quiet", ROOT, source, cwd=folder)
    if kind == "conda":
        needs, heading, rest = (source / "environment.yml").read_text().partition("# For the tests")
        needs = needs.replace(f"python>={OLDEST}", f"python={python}")
        if resolution != "highest":
            needs = re.sub(r"([\w-]+)>=([\d.]+)", lambda need: lowest(*need.groups()), needs)
        (source / "environment.yml").write_text(needs + heading + rest)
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
    # This is `jupyter execute`, whose script conda cannot start from a path with a space.
    inside("python", "-c", "from nbclient.cli import main; main()", f"내 수업/{LESSON}")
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
