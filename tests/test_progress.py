from course.support import progress
from course.views import counting


def test_a_counted_loop_says_how_much_is_left(monkeypatch):
    now, lines = [0], []
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with progress.status(lines.append):
        for seconds in counting([60, 2, 2, 2], "Game"):  # the first one compiles
            now[0] += seconds
    assert lines[:4] == [
        "Game 1 of 4",
        "Game 2 of 4",
        "Game 3 of 4, about 4 s left",
        "Game 4 of 4, about 2 s left",
    ]
    assert lines[-1] == ""
