"""What a released version stored still opens, and goes on from where it stopped."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import released_tournaments
import released_work
from oracles import ROOT

from course import CourseError
from course.arena import load, load_tournament, match, random_agent
from course.cli import main
from course.games import Coins, TicTacToe, tictactoe
from course.hex import winning_openings
from course.learning import load_weights
from course.lessons import DATA
from course.zero import load_network, swap_map
from course.zero.training import Stage, train


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "tests" / "released", tmp_path / "work")


def test_matches_and_tournaments_resume(folder):
    before = {path: path.read_bytes() for path in folder.rglob("*.jsonl")}
    played = {name: load(folder / f"{name}.jsonl").played for name in released_work.matches()}
    scores, standings = released_work.play(folder, 4)
    for name, score in scores.items():
        assert score.games == 4 and score.played[:2] == played[name] and not score.forfeits
    assert [score.games for score in load_tournament(folder / "class").scores.values()] == [4] * 3
    assert standings.names == ["search", "two", "random"]
    assert all(path.read_bytes().startswith(old) for path, old in before.items())


def test_other_settings_are_still_refused(folder):
    agents = released_work.searcher, released_work.Counter(3)
    with pytest.raises(CourseError, match="other settings: its second"):
        match(*agents, released_work.Pile(9), 4, record=folder / "own_code.jsonl")


def test_a_new_record_notices_an_edit_to_code_that_uses_the_course(tmp_path):
    def agent(position):
        return random_agent(position)

    match(agent, random_agent, Coins(9), 2, record=tmp_path / "new.jsonl")
    agent.__code__ = (lambda position: random_agent(position) and 1).__code__
    with pytest.raises(CourseError, match="other settings: its first"):
        match(agent, random_agent, Coins(9), 4, record=tmp_path / "new.jsonl")


@pytest.mark.parametrize(("name", "matches"), [("early", 1), ("twice", 3)])
def test_a_stopped_tournament_opens_and_resumes_in_any_order(folder, name, matches):
    record = folder / "stopped" / name
    before = load_tournament(record).scores
    assert len(before) == matches
    for order in (-1, 1):
        standings = released_tournaments.listed(record, 4, order)
        assert list(standings.games.values()) == [8] * 3
        assert load_tournament(record).scores == standings.scores
    for (first, second), score in before.items():
        now = standings.scores.get((first, second)) or standings.scores[second, first].reversed()
        assert now.played[:2] == score.played


@pytest.mark.slow
def test_the_command_resumes_the_released_scripts_tournament(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder / "stopped")
    released_tournaments.write_entries()
    before = {path: path.read_bytes() for path in folder.glob("stopped/script/*")}
    assert main(["tournament", "entries", "--games", "4", "--record", "script", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [row["games"] for row in rows] == [8] * 3
    assert (rows[-1]["name"], rows[-1]["forfeits"]) == ("cy", 8)
    for path, old in before.items():
        assert path.read_bytes().startswith(old) and b"secret" not in path.read_bytes()[len(old) :]


def test_the_released_script_resumes_its_own_tournament(folder, monkeypatch):
    monkeypatch.chdir(folder / "stopped")
    released_tournaments.write_entries()
    assert len(released_tournaments.script(4).forfeits["cy"]) == 8


def test_weights_open(folder):
    values = load_weights(folder / "weights.json", TicTacToe(), tictactoe.features)
    assert values.weights.tolist() == [0.5, -0.25, 0.125]


def test_a_network_opens_and_its_training_resumes(folder):
    first = load_network(folder / "training" / "network_0001.npz")
    assert all(map(np.array_equal, first, released_work.network()))
    schedule = (Stage(2, {3: 2}, 4, 1, 0.01, 2, 1),)
    with ThreadPoolExecutor(1) as executor:
        made = list(train(folder / "training", executor, 2, 1, schedule))
    assert [figures["generation"] for figures in made] == [2]
    assert load_network(folder / "training" / "network_0002.npz").width == first.width


def test_old_copies_of_lessons_18_and_19_find_the_results_that_they_assert():
    stored = {
        name: [load(path) for path in sorted((DATA / "zero" / name).glob("*.jsonl"))]
        for name in ("patterns", "levers", "turning_points")
    }
    wins = {name: [round(s.share * s.games) for s in scores] for name, scores in stored.items()}
    assert wins == {
        "patterns": [98, 65, 85, 69, 51, 67, 34, 70, 73],
        "levers": [23, 59, 57, 3, 21],
        "turning_points": [398, 347],
    }
    assert {cell for cell, value in enumerate(swap_map(7)) if value > 0} != winning_openings(7)
