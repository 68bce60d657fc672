"""Text from a user's file, made safe to show."""


def printable(text: str) -> str:
    """Line ends and a terminal's control codes are written out as Python's escapes."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
