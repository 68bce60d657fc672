"""A notebook's own copy of the files beside it, so that what it writes reaches nobody else.

A small folder is copied whole. From a large one, such as a class's hand-ins or a home directory,
come only the files and folders that the code names.
"""

import contextlib
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple


class Size(NamedTuple):
    files: int
    megabytes: int


SMALL, LARGE = Size(100, 10), Size(2000, 200)
PASSED_OVER = 1000  # how many more entries may be looked at, such as other notebooks


def _is_wanted(path: Path) -> bool:
    is_environment = any(os.path.exists(path / name) for name in ("pyvenv.cfg", "conda-meta"))
    return not (is_environment or path.name in ("__pycache__", "node_modules"))


def _files_within(top: Path, most: Size) -> list[Path] | None:
    """List the files and folders from `top` down, or return None if they are more than `most`."""
    queue, found, size = [top], [], 0
    for path in queue:
        with contextlib.suppress(OSError):
            if path != top and (path.name.startswith(".") or path.suffix == ".ipynb"):
                continue
            if path.is_dir() and _is_wanted(path):
                queue += path.iterdir()
                found.append(path)
            elif path.is_file():
                size += path.stat().st_size
                found.append(path)
        too_many = len(found) > most.files or len(queue) > most.files + PASSED_OVER
        if too_many or size > most.megabytes * 10**6:
            return None
    return found


def _names_in(code: str) -> set[str]:
    """Find what may name a file: a module, a word of a magic, or the start of a quoted path."""
    names = set(re.findall(r"""(?<=["'])(?:\.[/\\])?([^"'/\\\n]+)""", code))
    names.update(re.findall(r"\bfrom +(\w+)[\w.]* +import\b", code))
    for line in re.findall(r"(?m)(?:(?:^|[;:])[ \t]*import |^[ \t]*[%!])(.*)", code):
        names.update(re.findall(r"[\w-]+", line), re.findall(r"[\w.-]+", line))
    return {name for name in names if name.strip(". ") and ":" not in name}


def _copy(paths: list[Path], source: Path, target: Path) -> None:
    """Copy contents, and not links, since a write would go through a link."""
    for path in paths:
        with contextlib.suppress(OSError):
            copy = target / path.relative_to(source)
            if path.is_dir():
                copy.mkdir(exist_ok=True)
            elif not copy.exists():
                shutil.copyfile(path, copy)
                copy.chmod(path.stat().st_mode & 0o700 | 0o600)


def copy_folder(source: Path, target: Path, code: str) -> list[str]:
    """Copy what `code` may need. Return the names of what it mentions that was too large."""
    target.mkdir()
    _copy(_files_within(source, SMALL) or [], source, target)
    tried, too_large, texts = {"course"}, [], [code]
    for text in texts:
        for name in sorted(_names_in(text) - tried):
            tried.add(name)
            for top in filter(os.path.exists, (source / name, source / f"{name}.py")):
                if (paths := _files_within(top, LARGE)) is None:
                    too_large.append(top.name)
                    continue
                _copy(paths, source, target)
                copies = (target / path.relative_to(source) for path in paths)
                modules = (copy for copy in copies if copy.suffix == ".py" and copy.is_file())
                texts += (module.read_text("utf-8-sig", "replace") for module in modules)
    return too_large
