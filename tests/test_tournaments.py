"""Pairing, ratings and folders, with agents that need no process of their own."""

import itertools
import random
import sys
from collections import Counter
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from course import CourseError
from course.arena import expected_share, load_tournament, match, random_agent, tournament
from course.arena.ratings import sparse_ratings
from course.arena.records import Recorder
from course.arena.swiss import pair_round
from course.arena.workers import default_workers
from course.games import Coins
from course.views import draw_standings

START = Coins(21)


def skilled(position, skill):
    return position.coins % 4 or 1 if random.random() < skill else random_agent(position)


def field(count):
    return {f"agent {n}": partial(skilled, skill=n / count) for n in range(count)}


def play(agents, games=2, **options):
    return tournament(agents, START, games, workers=1, **options)


def crashes(position):
    return 1 / 0


class Unready:
    def warm_up(self):
        raise ValueError("\x1b[2J")

    def __call__(self, position):
        return 1


@pytest.mark.parametrize("broken", [crashes, Unready()])
@pytest.mark.parametrize("options", [{}, {"pairing": "swiss", "rounds": 1}])
def test_broken_agents_are_rated_alike_and_their_forfeits_show(tmp_path, broken, options):
    names = ["a", "m\x1b[2J", "z"]
    standings = play(field(5) | dict.fromkeys(names, broken), record=tmp_path, **options)
    ratings = standings.ratings()
    assert list(ratings)[-3:] == names and len({ratings[name][0] for name in names}) == 1
    assert "; forfeited " in repr(standings).partition("\nz: ")[2] and "Error" in repr(standings)
    assert load_tournament(tmp_path).forfeits == standings.forfeits
    assert not standings.forfeits["agent 0"] and "\x1b" not in repr(standings)


def test_when_neither_agent_gets_ready_both_forfeit():
    standings = play({"a\x1b[2J": Unready(), "b": Unready()})
    assert standings.share("b", "a\x1b[2J") == 0.5
    assert [len(faults) for faults in standings.forfeits.values()] == [2, 2]
    page = draw_standings(standings).still
    assert "2 of 2" in page and "ValueError" in page and "\x1b" not in page


@pytest.mark.parametrize("options", [{}, {"pairing": "swiss", "rounds": 2}])
def test_the_order_of_listing_changes_nothing(tmp_path, options):
    agents = field(8)
    backwards = dict(reversed(agents.items()))
    ratings = play(agents, seed=1, record=tmp_path, **options).ratings()
    files = {path: path.read_bytes() for path in tmp_path.glob("*.jsonl")}
    assert play(backwards, seed=1, **options).ratings() == ratings
    assert play(backwards, record=tmp_path, **options).ratings() == ratings
    assert load_tournament(tmp_path).ratings() == ratings
    assert files == {path: path.read_bytes() for path in tmp_path.glob("*.jsonl")}


@pytest.mark.parametrize(("count", "options"), [(4, {}), (9, {"pairing": "swiss", "rounds": 2})])
def test_a_tournament_stopped_again_and_again_ends_as_if_it_never_was(
    tmp_path, monkeypatch, count, options
):
    add, allowed = Recorder.add, [0]

    def stopping(recorder, game):
        if not allowed[0]:
            raise KeyboardInterrupt
        allowed[0] -= 1
        add(recorder, game)

    monkeypatch.setattr(Recorder, "add", stopping)
    for run in itertools.count():
        allowed[0] = run
        try:
            resumed = play(field(count), record=tmp_path, seed=None if run else 3, **options)
            break
        except KeyboardInterrupt:
            so_far = load_tournament(tmp_path)
            assert repr(so_far) and (run > 0 or "No pair" in draw_standings(so_far).still)
    assert run > 3 and resumed.ratings() == play(field(count), seed=3, **options).ratings()


def test_long_and_alike_names_get_files_of_their_own(tmp_path):
    names = ["Александра" * 9, "Александра" * 9 + "!", "ada", "Ada", "a v b", "\udcff"]
    standings = play(dict.fromkeys(names, random_agent), record=tmp_path)
    files = [path.name.casefold() for path in tmp_path.glob("*.jsonl")]
    assert len(set(files)) == 15 and max(map(len, files)) <= 120
    assert load_tournament(tmp_path).scores == standings.scores


def test_an_edit_or_another_setting_is_refused_before_anything_changes(tmp_path):
    play(field(3), record=tmp_path, seed=1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for agents, options, cause in [
        (field(4), {}, "'agent 1' in code or in data"),
        (field(3), {"seed": 2}, "its seed"),
        (field(3), {"limit": 9}, "its limit"),
    ]:
        with pytest.raises(CourseError, match=cause):
            play(agents, record=tmp_path, **options)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_tournament_keeps_other_writers_out(tmp_path):
    def agent(position):
        with pytest.raises(CourseError, match="in use"):
            play(field(2), record=tmp_path)
        with pytest.raises(CourseError, match="in use"):
            match(agent, agent, START, 2, record=tmp_path / "a v b.jsonl")
        return 1

    assert not play({"a": agent, "b": random_agent}, record=tmp_path).forfeits["a"]


@given(st.integers(2, 30), st.integers(1, 5), st.randoms())
def test_swiss_pairing_gives_everyone_enough_opponents_and_none_twice(count, rounds, rng):
    names, pairings = list(map(str, range(count))), []
    for number in range(1, rounds + 1):
        random.Random(rng.random()).shuffle(names)
        pairings += pair_round(names, number, pairings, pairings)
        assert pair_round(names, number, pairings, pairings) == []
    assert len({frozenset(pair) for pair in pairings if len(set(pair)) == 2}) == len(pairings)
    played = Counter(itertools.chain(*pairings))
    assert all(played[name] >= min(3 * rounds, count - 1) for name in names)


def test_a_swiss_finds_the_order_and_takes_in_a_latecomer(tmp_path):
    agents, options = field(24), {"pairing": "swiss", "rounds": 3, "record": tmp_path}
    late = agents.pop("agent 23")
    before = play(agents, 4, **options).scores
    standings = play(agents | {"agent 23": late}, 4, **options)
    assert before.items() <= standings.scores.items() and len(standings.scores) == len(before) + 9
    ratings = standings.ratings()
    assert spearmanr([ratings[f"agent {n}"][0] for n in range(24)], range(24))[0] > 0.8


@pytest.mark.parametrize("seed", range(6))
def test_sparse_ratings_are_finite_where_no_game_was_an_upset(seed):
    rng = random.Random(seed)
    results = {(i, j): [1] * 10 ** (seed // 2) for i in range(40) for j in range(i) if i - j < 4}
    results = {pair: won for pair, won in results.items() if seed % 2 or rng.random() < 0.3}
    ratings = sparse_ratings(40, results)
    assert np.isfinite(ratings).all() and (ratings[:, 1] < ratings[:, 2]).all()
    assert np.mean([ratings[i, 0] > ratings[j, 0] for i, j in results]) > 0.9


def test_the_kind_of_fault_does_not_tell_broken_agents_apart_in_a_swiss():
    broken = {f"unready {n}": Unready() for n in range(9)} | {"crashes": crashes}
    ratings = play(field(3) | broken, pairing="swiss", rounds=3, seed=0).ratings()
    assert len({ratings[name] for name in broken}) == 1 and set(list(ratings)[3:]) == set(broken)


@pytest.mark.parametrize("spread", [100, 400])
def test_sparse_ratings_cover_the_true_ones(spread):
    rng, covered = np.random.default_rng(0), []
    for true in rng.normal(0, spread, (20, 30)):
        results = {
            (i, j): [rng.binomial(2, expected_share(true[i] - true[j])) / 2]
            for i, j in itertools.combinations(range(30), 2)
            if rng.random() < 0.5
        }
        _, low, high = sparse_ratings(30, results).T
        covered += [*((low <= true - true.mean()) & (true - true.mean() <= high))]
    assert 0.9 < np.mean(covered) < 0.995


def test_a_notebook_on_a_large_machine_starts_few_workers(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    monkeypatch.delitem(sys.modules, "ipykernel.zmqshell", raising=False)
    assert default_workers() == 64
    monkeypatch.setitem(sys.modules, "ipykernel.zmqshell", sys)
    assert default_workers() == 2
