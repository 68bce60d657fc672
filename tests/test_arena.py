import ctypes
import json
import random
import subprocess
import sys
import threading
import time
from functools import partial

import pandas
import psutil
import pytest
from distributed import Client, LocalCluster

from course import CourseError
from course.arena import (
    GtpEngine,
    Sequential,
    load,
    load_tournament,
    match,
    random_agent,
    tournament,
)
from course.cli import main
from course.games import Coins, Connect4, Hex, Pig, TicTacToe
from course.hex import Engine
from course.search import alphabeta, mcts
from course.views import draw_standings, replay

SEARCHER = partial(mcts, simulations=50)


def outcome(score):
    return [(game.number, game.points, game.moves) for game in score.played]


def test_a_pair_shares_its_opening_and_exchanges_the_seats():
    score = match(alphabeta, alphabeta, Coins(30), 20, openings=3)
    assert set(score.pairs) == {0.5}
    openings = [game.moves[:3] for game in score.played]
    assert openings[::2] == openings[1::2] and len(set(openings)) > 3
    score = match(random_agent, random_agent, Hex(3), 6, openings=["a1 b2", "C3"])
    assert [game.moves[0] for game in score.played] == [0, 0, 8, 8, 0, 0]


def test_the_pie_rule_hands_the_game_to_a_perfect_second_player():
    for pie, points in [(False, [1, 0]), (True, [0, 1])]:
        score = match(alphabeta, alphabeta, Hex(3), 2, pie=pie, openings=0)
        assert [game.points for game in score.played] == points


def test_a_match_repeats_and_leaves_random_as_it_was():
    state = random.getstate()
    runs = [outcome(match(random_agent, random_agent, Pig(goal=20), 20, seed=s)) for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    assert random.getstate() == state


def test_processes_and_a_dask_cluster_give_the_serial_games():
    def typed_in_a_cell(position):
        return min(random_agent(position) for _ in range(3))

    agents = {"engine": Engine(simulations=200), "mcts": SEARCHER, "mine": typed_in_a_cell}

    def games(workers):
        scores = tournament(agents, Hex(5), 6, seed=1, workers=workers).scores
        return {names: outcome(score) for names, score in scores.items()}

    serial = games(1)
    assert games(2) == serial
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": "127.0.0.1:0",
        "host": "127.0.0.1",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        assert games(client.get_executor()) == serial


def loops(position):
    while True:
        pass


def holds_the_gil(position):
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(100)
    else:
        ctypes.PyDLL(None).usleep(100_000)
    return min(position.moves())


def test_the_limit_binds_an_agent_that_holds_the_gil():
    score = match(holds_the_gil, holds_the_gil, Coins(9), 2, limit=0.02, workers=1)
    assert [game.forfeit for game in score.played] == ["took more than 0.02 s over a move"] * 2


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        (lambda position: 1 / 0, "ZeroDivisionError"),
        (lambda position: sys.exit(), "SystemExit"),
        (lambda position: (_ for _ in ()).throw(type("Late", (BaseException,), {})), "Late"),
        (lambda position: 99, "not a legal move"),
        (lambda position: None, "not a legal move"),
        (lambda position: "swap", "swap"),
        (loops, "took more than 0.5 s"),
    ],
)
def test_a_faulty_agent_loses_its_games_and_the_match_goes_on(agent, reason):
    threads = set(threading.enumerate())
    score = match(random_agent, agent, TicTacToe(), 4, limit=0.5, workers=1)
    assert score.wins == len(score.forfeits) == 4
    assert reason in repr(score).partition("second agent forfeited 4")[2]
    for thread in set(threading.enumerate()) - threads:
        thread.join()


def test_a_killed_match_resumes_with_nothing_lost_or_counted_twice(tmp_path):
    path, arguments = tmp_path / "match.jsonl", (random_agent, random_agent, Hex(5))
    program = (
        "from course.arena import *; from course.games import Hex; import sys;"
        "match(random_agent, random_agent, Hex(5), 10**5, seed=3, record=sys.argv[1], workers=1)"
    )
    with subprocess.Popen([sys.executable, "-c", program, path]) as process:
        while not (path.exists() and path.read_bytes().count(b"\n") > 10):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    path.write_bytes(path.read_bytes()[:-20])
    games = 2 * path.read_bytes().count(b"\n")
    resumed = match(*arguments, games, record=path)
    assert outcome(resumed) == outcome(match(*arguments, games, seed=3)) == outcome(load(path))
    frame = pandas.read_json(path, lines=True)
    assert sorted(frame.game) == list(range(games)) and frame.points.sum() == resumed.wins


def test_a_record_does_not_repeat_a_long_list_of_openings(tmp_path):
    path, lines = tmp_path / "match.jsonl", [[first, 120 - first] for first in range(60)] * 20
    arguments = random_agent, random_agent, Hex()
    match(*arguments, 2, openings=lines, record=path, workers=1)
    assert path.stat().st_size < 3000
    assert match(*arguments, 4, openings=lines, record=path, workers=1).games == 4
    with pytest.raises(CourseError, match="its openings"):
        match(*arguments, 4, openings=lines[:-1], record=path, workers=1)


def test_a_record_refuses_other_settings_and_is_left_as_it_was(tmp_path):
    path, names = tmp_path / "match.jsonl", {}

    def mine(pick):
        exec(f"def mine(position): return {pick}(position.moves())", names)
        return names["mine"]

    match(SEARCHER, mine("min"), Connect4(), 2, record=path, seed=1)
    match(SEARCHER, mine("min"), Connect4(), 4, record=path)
    before = path.read_bytes()
    for first, second, options, cause in [
        (partial(mcts, simulations=51), mine("min"), {}, "its first"),
        (SEARCHER, mine("max"), {}, "its second"),
        (SEARCHER, mine("min"), {"seed": 2}, "its seed"),
        (SEARCHER, mine("min"), {"openings": 4}, "its openings"),
    ]:
        with pytest.raises(CourseError, match=cause):
            match(first, second, Connect4(), 6, record=path, **options)
    assert path.read_bytes() == before and before.count(b"\n") == 4


def test_a_record_notices_a_change_in_what_an_agent_uses(tmp_path):
    def using(helper):
        return lambda position: helper(position)

    for name, first, other in [
        ("a", Engine(simulations=20), Engine(simulations=30)),
        ("b", partial(mcts, simulations=20), partial(mcts, simulations=30)),
    ]:
        match(using(first), random_agent, Hex(3), 2, record=tmp_path / name)
        with pytest.raises(CourseError, match="its first"):
            match(using(other), random_agent, Hex(3), 4, record=tmp_path / name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("my notes", "line 1"), ('{"a": 1}\n', "line 1"), (json.dumps({"format": 2}), "format 2")],
)
def test_a_file_that_is_no_record_is_never_written_to(tmp_path, text, cause):
    path = tmp_path / "file"
    path.write_text(text)
    with pytest.raises(CourseError, match=cause):
        match(random_agent, random_agent, Coins(9), 2, record=path, seed=0)
    assert path.read_text() == text


class Secretive:
    def __init__(self):
        self.weights, self.word = [0.987654321], "SECRET"

    def __repr__(self):
        return self.word

    def __call__(self, position, word="SECRET"):
        raise KeyError(self.word)  # SECRET


def test_a_record_holds_nothing_of_an_agent(tmp_path):
    script = "print('? SECRET'); print(flush=True); input()"
    agents = [
        Secretive(),
        Secretive().__call__,
        partial(Secretive(), word="SECRET"),
        partial(lambda weight, position: weight, 0.987654321),
        partial(mcts, rule=Secretive(), seed="SECRET"),
        lambda position: Secretive(),
        GtpEngine(f'"{sys.executable}" -c "{script}"', setup="SECRET"),
    ]
    for number, agent in enumerate(agents):
        path = tmp_path / str(number)
        score = match(agent, random_agent, Hex(3), 2, record=path, workers=1)
        assert score.losses == len(score.forfeits) == 2 and load(path) == score
        assert "SECRET" not in path.read_text() and "987654321" not in path.read_text()
    assert "forfeited 2: KeyError at line" in repr(load(tmp_path / "0"))


def test_a_second_writer_is_refused(tmp_path):
    path, lock, tries = tmp_path / "m.jsonl", tmp_path / ".m.jsonl.lock", []
    program = "import locket, sys; locket.lock_file(sys.argv[1], timeout=0).acquire()"

    def agent(position):
        if not tries:
            tries.append(subprocess.run([sys.executable, "-c", program, lock], capture_output=True))
            with pytest.raises(CourseError, match="in use"):
                match(random_agent, random_agent, Coins(9), 2, record=path)
        return 1

    assert not match(agent, random_agent, Coins(9), 2, record=path, workers=1).forfeits
    assert b"LockError" in tries[0].stderr
    assert match(agent, random_agent, Coins(9), 4, record=path, workers=1).games == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"\xef\xbb\xbfa1\r\n\r\nb1 \x1b[2J\r\n", "line 3: move 2: "),
        (b"b2\na1 b1 a2\n", "line 2: the opening ends the game"),
        (b"a1\n\xff\n", "line 2"),
    ],
)
def test_a_bad_opening_is_given_with_its_line(tmp_path, capsys, text, cause):
    (tmp_path / "lines").write_bytes(text)
    assert main(["match", "random", "random", "--size=2", f"--openings={tmp_path / 'lines'}"]) == 1
    error = capsys.readouterr().err
    assert cause in error and "\x1b" not in error


def test_a_record_reads_as_editors_leave_it(tmp_path):
    path = tmp_path / "match.jsonl"
    score = match(random_agent, random_agent, Coins(9), 4, record=path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n").strip())
    assert load(path) == score
    assert match(random_agent, random_agent, Coins(9), 6, record=path) == load(path)


@pytest.mark.parametrize(
    ("start", "pie"), [(Hex(4), True), (Pig(goal=15), False), (Connect4(), False)]
)
def test_a_stored_game_replays(tmp_path, start, pie):
    agent = Engine(simulations=50) if pie else random_agent
    match(agent, agent, start, 2, pie=pie, openings=["b3"] * pie or 0, record=tmp_path / "m")
    score = load(tmp_path / "m")
    frames = score.positions(0)
    assert frames[0][0] == start and frames[-1][0].is_over()
    assert ("swap" in score.played[0].moves) == pie
    film = replay(frames)
    film.step.value = film.step.max
    assert film.error == "" and film.step.max == len(score.played[0].moves)


def test_a_sequential_test_stops_early_and_at_the_same_place():
    scores = [
        match(
            SEARCHER, random_agent, Hex(4), 2000, test=Sequential(0, 100), seed=0, workers=workers
        )
        for workers in (1, 2)
    ]
    assert scores[0].verdict is True and scores[0].games < 60
    assert outcome(scores[0]) == outcome(scores[1])
    assert not [
        child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())
    ]


def test_a_tournament_is_stored_and_drawn_with_its_names_as_text(tmp_path):
    agents = {
        "../<b> v $x$": SEARCHER,
        "random": random_agent,
        "deep": partial(mcts, simulations=1000),
    }
    standings = tournament(agents, Hex(5), 30, record=tmp_path, workers=1)
    assert list(standings.ratings()) == ["deep", "../<b> v $x$", "random"]
    assert (
        load_tournament(tmp_path).scores
        == standings.scores
        == tournament(agents, Hex(5), 30, record=tmp_path).scores
    )
    assert "<b>" not in draw_standings(standings).still


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 3}, "in pairs"),
        ({"openings": ["44444444"]}, "full"),
        ({"openings": ["44", "1212121"]}, "opening 2: the opening ends the game"),
        ({"openings": []}, "number of openings"),
        ({"workers": 0}, "workers"),
        ({"test": Sequential(10, 0)}, "less than high"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(CourseError, match=cause):
        match(random_agent, random_agent, Connect4(), **options)
