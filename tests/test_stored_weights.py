import json
import os
import stat
import sys

import pytest

from course import CourseError
from course.games import Connect4, TicTacToe, after, tictactoe
from course.learning import feature_digests, load_weights, save_weights
from course.search import Linear
from course.support.files import write_whole

SOURCE = """
ODD = {123456}
memo, calls = {}, 0

def features(position):
    global calls
    calls += 1
    if position not in memo:
        count = position.discs.bit_count()
        memo[position] = [count % 7, 7 + (position.player > 0)]
        if position.last in ODD or position.discs > 2**60:
            memo[position].append(0)
    return memo[position]
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")


def defined(source):
    names = {"__name__": "__main__", "after": after, "Connect4": Connect4}
    exec(source, names)
    return names["features"]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_digests, "NEAREST", 20)
    monkeypatch.setattr(feature_digests, "SAMPLED", 100)
    for _ in range(2):  # the second time, its memo is full
        save_weights(tmp_path / "w.json", Connect4(), Linear(defined(SOURCE), [0.5] * 9))
    return tmp_path / "w.json"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("count ", "stones "),
        ("memo", "known"),
        ("    global", '    "Counts to 42."  # a comment\n    global'),
        ("return memo[position]", "yield from reversed(memo[position])"),
    ],
)
def test_the_same_features_load(saved, old, new):
    features = defined(SOURCE.replace(old, new))
    for _ in range(2):
        assert load_weights(saved, Connect4(), features).weights.tolist() == [0.5] * 9


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("123456", "123457"),
        ("append(0)", "append(1)"),
        ("> 2**60", ">= 2**60"),
        (" or position.discs > 2**60", ""),
        ("ODD or", "ODD or position == RARE or"),
    ],
)
def test_a_change_that_no_sample_shows_is_refused(saved, old, new):
    features = defined(SOURCE.replace(old, new) + "RARE = after(Connect4(), '111111777777')")
    with pytest.raises(CourseError, match="rare positions"):
        load_weights(saved, Connect4(), features)
    assert len(load_weights(saved, Connect4(), features, rewritten=True).weights) == 9


def test_a_change_on_finished_positions_is_refused(saved):
    features = defined(SOURCE.replace("return", "return [] if position.is_over() else"))
    with pytest.raises(CourseError, match="other numbers"):
        load_weights(saved, Connect4(), features, rewritten=True)
    released = {
        k: v for k, v in json.loads(saved.read_text()).items() if k not in ("sample", "code")
    }
    saved.write_text(json.dumps(released))
    assert len(load_weights(saved, Connect4(), defined(SOURCE)).weights) == 9


def test_the_sample_has_wins_for_both_and_a_draw():
    results = set()

    def note(position):
        results.add(position.result() if position.is_over() else None)
        return []

    assert not feature_digests.on_many_positions(Connect4(), note)[1]
    assert results == {None, 1, 0, -1}


def test_every_position_of_a_small_game_is_tried(tmp_path):
    seen, start, path = set(), after(TicTacToe(), "125"), tmp_path / "w.json"

    def visit(position):
        seen.add(position)
        for move in [] if position.is_over() else position.moves():
            visit(position.play(move))

    visit(start)
    save_weights(path, start, Linear(tictactoe.features, [0]))
    load_weights(path, start, lambda p: [n * 77 // 77 for n in tictactoe.features(p)])
    for odd in sorted(seen)[::40]:
        with pytest.raises(CourseError, match="other numbers"):
            load_weights(path, start, lambda p, odd=odd: [] if p == odd else tictactoe.features(p))


def test_features_need_not_work_on_finished_positions(saved):
    features = defined(SOURCE.replace("calls += 1", "assert not position.is_over()"))
    save_weights(saved, Connect4(), Linear(features, [1] * 9))
    assert load_weights(saved, Connect4(), features).weights.sum() == 9


def test_the_digest_of_numbers_is_the_same_on_every_python():
    source = "def features(p): return [n[3:9] for n in sorted(p, reverse=True) if n in {-5, 2**9}]"
    plain = "def features(p): return 3, 9, -5, 512.0"
    digests = [feature_digests.of_code(defined(text))["numbers"] for text in (source, plain)]
    assert digests[0] == digests[1] != feature_digests.of_code(len)["numbers"]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o400, 0o755])
def test_a_file_keeps_its_mode_and_its_draft_is_no_more_open(tmp_path, monkeypatch, mode):
    path, opened, real_open = tmp_path / "private", [], os.open

    def spy(*arguments):
        descriptor = real_open(*arguments)
        opened.append(stat.S_IMODE(os.fstat(descriptor).st_mode))
        return descriptor

    path.write_text("old")
    path.chmod(mode)
    os.utime(path, (0, 0))
    monkeypatch.setattr(os, "open", spy)
    write_whole(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), opened) == ("new", mode, [0o600])
    assert path.stat().st_mtime > 0


@posix
def test_a_group_that_cannot_be_kept_passes_no_rights_on(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    (tmp_path / "plain").touch()
    write_whole(path := tmp_path / "shared", "old")
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode
    path.chmod(0o640)
    monkeypatch.setattr(os, "chown", refuse)
    write_whole(path, "new")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
