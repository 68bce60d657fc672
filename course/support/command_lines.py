"""Reading a command line that a user typed, to run it without a shell."""

import os
import re
import shlex
import shutil


def split_command(text: str, windows: bool = os.name == "nt") -> list[str]:
    """Split a command into its words, or raise ValueError if a quote is left open.

    A program's path needs no quotes if it stands alone. On Windows a backslash is part of a path,
    and so is an apostrophe, unless some word starts with one.
    """
    if shutil.which(text):
        return [text]
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", "\"'" if re.search(r"(^|\s)'", text) else '"'
    return list(words)
