"""Writing a file so that a reader finds the old one or the new one, and never a part."""

import os
import uuid
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    path = path.resolve()  # so that a link is followed, and not replaced
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
