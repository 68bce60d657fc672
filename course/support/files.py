"""Where the course keeps its data, and how it writes a file."""

import contextlib
import os
import shutil
import sys
import uuid
from pathlib import Path

from course.support.errors import PACKAGE, CourseError

IN_CHECKOUT = not (PACKAGE / "notebooks").is_dir()  # a wheel holds them inside the package
DATA = (PACKAGE.parent if IN_CHECKOUT else PACKAGE) / "data"  # weights and stored experiments


def _copy_access(old: Path, new: Path) -> None:
    """Give a new file the old one's owner, group and permissions, as far as we are allowed to."""
    if sys.platform != "win32":  # there a file takes its permissions from its folder
        status = old.stat()
        with contextlib.suppress(OSError):
            new.chmod(status.st_mode & 0o707)  # the group's rights are not for another group
            os.chown(new, -1, status.st_gid)
            shutil.copystat(old, new)
            os.chown(new, status.st_uid, -1)


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file atomically, so that a reader finds the old one or the new one, never a part.

    A file that is replaced keeps its permissions, and its draft is never open to more people.
    """
    data, exists = content.encode() if isinstance(content, str) else content, path.exists()
    if exists and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(data)
        return
    path = path.resolve()  # so that a link is followed, and not replaced
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, mode = path.with_name(f".{uuid.uuid4().hex}.part"), 0o600 if exists else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if exists:
                _copy_access(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_format(path: object, found: object, expected: int) -> None:
    """Refuse a file whose format version is not the one that this release reads."""
    if found != expected:
        raise CourseError(f"{path} has format {found}; this version reads {expected}")
