"""PUCT, the player built on it, and the training run."""

import csv
import functools
import json
import math
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import LocalCluster
from hex_oracle import small_positions, winner, winning_moves
from oracles import reference
from scipy.special import softmax

from course import CourseError
from course.arena import SWAP, Table, load, match, random_agent
from course.cli import main
from course.games import Coins, Hex, after
from course.hex import examine, winning_openings
from course.hex.planning import fair_opening
from course.support.files import DATA
from course.zero import (
    PARTS,
    Examples,
    Expert,
    Network,
    expert,
    gumbel,
    load_network,
    opinion,
    parallel,
    save_network,
    self_play,
    stored_games,
    stored_network,
    swap_map,
)
from course.zero.examples import write_position
from course.zero.export import calibrated, export_generation, first_stone_value
from course.zero.features import PLANES
from course.zero.graph import Graph
from course.zero.training import Stage, games_file, network_file, train

BLANK = Network.untrained(16, 1, seed=0)
UNAIDED = {"connections": False, "fill_in": False}


def symmetrised(network):
    """Make a network invariant to rotating the board, so that its search is deterministic."""
    planes = np.arange(PLANES)
    for near in (5, 9, 14, 18):  # the distances from the two edges change places
        planes[near], planes[near + 1] = near + 1, near
    taps = network.stem.reshape(7, PLANES, -1)
    stem = ((taps + taps[::-1][:, planes]) / 2).reshape(network.stem.shape)
    taps = network.convolutions.reshape(-1, 7, network.width, network.width)
    convolutions = ((taps + taps[:, ::-1]) / 2).reshape(network.convolutions.shape)
    return network._replace(stem=stem, convolutions=convolutions)


def searched_opinion(network, position):
    """The policy and value that a search gives its root, which come from the pass in bytes."""
    player = Expert(1, threads=1, network=network, temperature=1, **UNAIDED)
    player._search(position, 0)
    graph, moves = player._searchers[0].graph, list(position.moves())
    priors = graph.prior[1, moves] / graph.prior[1, moves].sum()
    return dict(zip(moves, priors, strict=True)), position.player * graph.network_value[1]


def test_the_pass_in_bytes_is_close_to_the_pass_in_floats():
    network, games, gaps = symmetrised(stored_network()), stored_games(), []
    for position in map(games.position, range(0, len(games.values), 60)):
        (policy, value), exact = searched_opinion(network, position), opinion(network, position)
        moved = sum(abs(policy[move] - chance) for move, chance in exact.policy.items()) / 2
        gaps.append((moved, abs(value - exact.value)))
    assert np.mean(gaps, axis=0).min() > 0 and np.mean(gaps, axis=0).max() < 0.04
    assert np.max(gaps) < 0.2


def test_puct_agrees_with_a_plain_tree():
    network, c, caution = symmetrised(stored_network()), 6, 0.3

    def node(position):
        policy, value = searched_opinion(network, position)
        return {"policy": policy, "total": position.player * value, "visits": 1, "children": {}}

    def simulate(here, position):
        children, policy = here["children"], here["policy"]
        untried = here["total"] / here["visits"] - caution * math.sqrt(
            sum(map(policy.get, children))
        )

        def score(move):
            n = children[move]["visits"] if move in children else 0
            q = -children[move]["total"] / n if n else untried
            return q + c * policy[move] * math.sqrt(here["visits"]) / (1 + n)

        move = max(policy, key=score)
        if move in children:
            value = -simulate(children[move], position.play(move))
        else:
            children[move] = node(position.play(move))
            value = -children[move]["total"]
        here["total"], here["visits"] = here["total"] + value, here["visits"] + 1
        return value

    for moves in ("a3 f6 c8", "k2 e7 f7 f6", "c2"):
        position = after(Hex(), moves)
        root = node(position)
        for _ in range(30):  # too few for two orders of moves to meet
            simulate(root, position)
        found = Expert(
            30, threads=1, network=network, c=c, caution=caution, temperature=1, **UNAIDED
        )(position)
        visits = {move: arm.visits for move, arm in found.search.arms.items() if arm.visits}
        assert visits == {move: child["visits"] for move, child in root["children"].items()}


def test_it_plays_the_well_visited_move_with_the_highest_lower_confidence_bound():
    games, overruled = stored_games(), 0
    for position in map(games.position, range(0, 2000, 25)):
        choice = Expert(100, threads=1, seed=0, **UNAIDED)(position)
        if choice.search:
            arms = choice.search.arms
            most = max(arm.visits for arm in arms.values())
            bounds = {
                move: 2 * arm.wins / arm.visits - 0.7 / math.sqrt(arm.visits)
                for move, arm in arms.items()
                if arm.visits >= 0.15 * most
            }
            assert bounds[choice.move] == pytest.approx(max(bounds.values()))
            overruled += arms[choice.move].visits < most
    assert 0 < overruled < 30


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("knowledge", [{}, UNAIDED, {"study_beyond": 0, "study_after": 1}], ids=str)
def test_proofs_agree_with_an_exact_solver(knowledge, threads):
    """With a blank network, so that all that it knows it has proven."""
    proofs = Counter()
    for position in small_positions(150, random.Random(0), most_empty=10):
        player = Expert(100_000, threads=threads, network=BLANK, proofs=True, **knowledge)
        choice = player(position)
        assert choice.reason != "search"
        assert choice.move in winning_moves(position) or winner(position) != position.player
        for graph in (searcher.graph for searcher in player._searchers[:1]):
            for node in [n for n in np.flatnonzero(graph.proof) if graph.prior[n].any()][:30]:
                *words, mover = graph.keys[node].tolist()
                proven = Hex(position.size, tuple(words[:2]), tuple(words[2:]), mover)
                assert winner(proven) == mover * graph.proof[node]
                proofs[graph.proof[node]] += 1
    assert proofs[1] > 10 and proofs[-1] > 3


@pytest.mark.parametrize("proofs", [False, True])
def test_only_with_proofs_is_the_prover_run_below_the_root(proofs):
    player = Expert(300, threads=1, seed=0, study_after=5, study_beyond=0, proofs=proofs)
    player(after(Hex(), "a3 f6"))
    assert (player._searchers[0].graph.prover_asked.sum() > 1) == proofs


def test_it_finds_a_winning_move_in_solved_positions():
    for name in ("hex_solved.csv", "hex_openings.csv"):
        for row in csv.DictReader(reference(name).read_text().splitlines()):
            position = after(Hex(int(row["size"])), row["moves"])
            choice = Expert(1500, threads=1, seed=0)(position)
            assert position.name(choice.move) in row["winning_moves"].split(), row


def test_the_solved_openings_are_the_reference_ones():
    for row in csv.DictReader(reference("hex_openings.csv").read_text().splitlines()):
        size = int(row["size"])
        assert set(map(Hex(size).name, winning_openings(size))) == set(row["winning_moves"].split())


def test_the_swap_map_is_right_where_the_truth_is_known():
    assert winning_openings(4) == winning_moves(Hex(4))
    for size in range(3, 7):  # on 7 by 7 it overrates b2
        assert {cell for cell, value in enumerate(swap_map(size)) if value > 0} == winning_openings(
            size
        )


@pytest.mark.parametrize("size", range(2, 7))
def test_on_small_boards_it_takes_just_the_stones_that_win(size):
    table, player = Table.start(Hex(size), pie=True), Expert(1, threads=1)
    taken = {cell for cell in range(size**2) if player.choose(table.play(cell)) == SWAP}
    assert taken == (winning_moves(Hex(2)) if size == 2 else winning_openings(size))


def test_a_first_stone_that_must_be_blocked_is_still_valued():
    values = [first_stone_value(BLANK, 2, cell, 10) for cell in range(4)]
    assert values == [winner(Hex(2).play(cell)) for cell in range(4)]


def test_the_swap_map_is_levelled_by_results():
    games = Examples.blank(7)
    # Red wins after a1, and loses after b1. Between those is a game with a late start.
    lines = [[], [0], [0, 9], [5, 6, 7, 8], [], [1], [1, 9]]
    for row, line in enumerate(lines):
        write_position(games, row, functools.reduce(Hex.play, line, Hex(8)), [-1, *line][-1])
    games.values[:] = [0, 0, 1, -1, 0, 0, -0.99]
    found = calibrated({7: [0.5], 8: [-0.1, -0.3, 0.9]}, games)
    assert found == {7: [0.5], 8: [0.1, -0.1, 1]}


@pytest.mark.parametrize("size", [1, 2, 7, 11])
def test_the_pie_rule(size):
    player, table = Expert(20, threads=1), Table.start(Hex(size), pie=True)
    assert player.choose(table) == fair_opening(size)
    if size > 2:
        assert player.choose(table.play(size**2 // 2)) == SWAP
        assert player.choose(table.play("a1")) != SWAP


def test_it_beats_random_play_quickly():
    score = match(Expert(30), random_agent, Hex(), 4, pie=True, workers=1)
    assert score.wins == 4 and max(len(game.moves) for game in score.played) < 2 * 18


@pytest.mark.parametrize("threads", [1, 2])
def test_in_a_proven_loss_it_still_searches_for_the_best_resistance(threads):
    position = after(Hex(7), "d4 a1 e2 a2 c6")
    player, unaided = (Expert(200, threads=threads, seed=0, **off) for off in ({}, UNAIDED))
    choice = player(position)
    assert (choice.reason, choice.value, choice.simulations) == ("resist", 1, 200)
    assert choice.search.arms[choice.move].visits > 10
    assert unaided(position).search.arms[choice.move].visits > 10
    assert player(position).reason == "resist"


def shows_connections(player):
    """The centre of 5 by 5 wins by edge templates, which a search this short cannot prove."""
    return player(after(Hex(5), "c3 a1")).reason == "proof"


def shows_fill_in(player):
    position = after(Hex(7), "c2 d4 d2 g7")
    captured = examine(position).settled.keys()
    assert captured
    # Without H-search, whose must-play region would leave these cells out too.
    return captured.isdisjoint(player.copy(connections=False)(position).search.arms)


def shows_proofs(player):
    """With no prover, only backing up the ends of games can prove anything."""
    return player.copy(**UNAIDED)(Hex(2)).reason == "proof"


def shows_reuse(player):
    later = after(Hex(7), player(Hex(7)).search.line[:2])
    found = player(later)
    return sum(arm.visits for arm in found.search.arms.values()) > found.simulations


def shows_swapping(player):
    return player.choose(Table.start(Hex(7), pie=True).play("d4")) == SWAP


@pytest.mark.parametrize("part", PARTS)
def test_each_switch_controls_its_own_part_and_no_other(part):
    for switched_off in PARTS:
        parts = {name: name != switched_off for name in PARTS}
        player = Expert(100, threads=1, seed=0, study_beyond=0, **parts)
        assert globals()[f"shows_{part}"](player) == (switched_off != part), switched_off


def test_budgets_seeds_and_a_change_of_board():
    position = after(Hex(), "a3 f6")
    first, again = (Expert(101, threads=3, seed=5)(position) for _ in range(2))
    assert (
        first == again
        and first.simulations == sum(a.visits for a in first.search.arms.values()) == 101
    )
    assert Expert(2, threads=8)(position).simulations == 2
    player = Expert(30, threads=1)
    player(position)
    assert player(Hex(5)).move in range(25)


@pytest.mark.parametrize("budget", [{"simulations": 301}, {"seconds": 0.05}], ids=str)
@pytest.mark.parametrize("threads", [2, 5])
def test_threads_leave_one_consistent_graph(monkeypatch, budget, threads):
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    player = Expert(**budget, threads=threads, **UNAIDED)
    choice = player(after(Hex(), "a3 f6"))
    graph = player._searchers[0].graph
    assert all(searcher.graph is graph for searcher in player._searchers)
    assert graph.edge_visits[1].sum() == choice.simulations
    assert not graph.under_way.any() and not graph.is_pending.any()
    used = slice(1, graph.used[0] + 1)
    assert len(np.unique(graph.keys[used], axis=0)) == graph.used[0]
    # Each node has priors for its own position, whichever thread evaluated it.
    for node in range(1, graph.used[0] + 1, 10):
        *words, mover = graph.keys[node].tolist()
        position = Hex(11, tuple(words[:2]), tuple(words[2:]), mover)
        assert np.flatnonzero(graph.prior[node]).tolist() == list(position.moves())
    counts = graph.edge_visits[1]
    total = graph.network_value[1] - counts @ graph.value[graph.child[1]]
    assert graph.value[1] == pytest.approx(total / (1 + counts.sum()))


def test_threads_seldom_wait_on_the_same_leaf():
    position = after(Hex(), "a3 f6")
    one, four = (Expert(400, threads=n, seed=0)(position).search.nodes for n in (1, 4))
    assert four > 0.95 * one


def test_an_interrupted_search_frees_its_threads_and_is_not_reused(monkeypatch):
    player, jobs, start = Expert(10**6, threads=3), [], parallel.SEARCH.threads.start
    player.warm_up()

    def start_two(job):
        if len(jobs) == 2:
            raise KeyboardInterrupt
        jobs.append(start(job))
        return jobs[-1]

    monkeypatch.setattr(parallel.SEARCH.threads, "start", start_two)
    with pytest.raises(KeyboardInterrupt):
        player(Hex())
    for job in jobs:
        job.result(timeout=60)
    assert not player._searchers


def test_a_record_tells_networks_apart_and_counts_processor_time(tmp_path):
    record, options = tmp_path / "match.jsonl", {"position": Hex(7), "games": 2, "workers": 1}
    score = match(Expert(50, network=BLANK), random_agent, record=record, **options)
    assert record.stat().st_size < 5000 and load(record).played == score.played
    assert all(game.processor[0] > game.processor[1] >= 0 for game in score.played)
    other = BLANK._replace(stem=BLANK.stem + 1)
    with pytest.raises(CourseError, match="other settings"):
        match(Expert(50, network=other), random_agent, record=record, **options)


def test_a_full_graph_ends_the_search_and_is_then_cleared(monkeypatch):
    monkeypatch.setattr(expert, "NODES", 50)
    player = Expert(seconds=100, threads=1)
    assert [player(position).search.nodes for position in (Hex(), Hex().play(0))] == [50, 50]


def test_on_a_starved_machine_it_moves_with_the_threads_that_started(monkeypatch):
    player, search = Expert(seconds=0.01), parallel.SEARCH.side_by_side
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    monkeypatch.setattr(parallel.SEARCH, "side_by_side", lambda jobs, s: search(jobs[:2], s))
    assert player(Hex(8)).simulations > 0 and len(player._searchers) == 8


def test_on_the_clock_it_takes_the_engines_share(monkeypatch):
    player, allowed, search = Expert(clock=5, threads=1), [], parallel.SEARCH.side_by_side
    monkeypatch.setattr(
        parallel.SEARCH, "side_by_side", lambda jobs, s: allowed.append(s) or search(jobs, 0.01)
    )
    player(Hex())
    assert 0 < allowed[0] <= 0.04 * 5 and player.left < 5


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Expert(10, 1), "not both"),
        (lambda: Expert(c=-1), "c must"),
        (lambda: Expert(temperature=0), "temperature"),
        (lambda: Expert(network="mine.npz"), "expected a Network"),
        (lambda: Expert(1)(Coins(3)), "only Hex"),
        (lambda: Expert(1)(Hex(1).play(0)), "over"),
        (lambda: swap_map(12), "size"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(CourseError, match=cause):
        call()


class Bandit:
    """A root whose moves have known values. It stands in for PUCT, so the root runs as Python."""

    def __init__(self, monkeypatch, priors, values, network_value=0.0):
        self.graph = graph = Graph.empty(4, 17)
        graph.edge_visits.fill(0)
        graph.prior[1], graph.allowed[1], graph.network_value[1] = priors, priors > 0, network_value
        graph.child[1], graph.value[2:] = np.arange(2, 18), -values
        self.visits, self.root = graph.edge_visits[1], gumbel.GumbelRoot.blank(16)
        monkeypatch.setattr(gumbel, "simulate", lambda *args: np.add.at(self.visits, args[-1], 1))

    def search(self, simulations):
        self.visits[:] = 0
        searcher = SimpleNamespace(graph=self.graph)
        return gumbel.sequential_halving(searcher, None, 1, simulations, self.root)


@pytest.fixture
def rng(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(np.random, "gumbel", rng.gumbel)
    return rng


def test_with_equal_values_the_gumbel_root_halves_a_sample_of_the_policy(monkeypatch, rng):
    priors = np.r_[0.4, 0.2, 0.1, [0.03] * 10, 0, 0, 0]
    bandit, chosen = Bandit(monkeypatch, priors, np.zeros(16)), np.zeros(16)
    for _ in range(1000):
        move = bandit.search(24)
        assert sorted(bandit.visits) == [0] * 8 + [1] * 4 + [1 + 2] * 2 + [1 + 2 + 4] * 2
        assert bandit.visits[move] == 7 and not bandit.visits[13:].any()
        chosen[move] += 1
    assert chosen / 1000 == pytest.approx(priors, abs=0.04)


def test_the_gumbel_root_finds_a_good_move_that_the_policy_dislikes(monkeypatch, rng):
    priors, values = np.r_[[0.142] * 7, 0.006, [0] * 8], np.r_[[-0.5] * 7, 0.8, [0] * 8]
    bandit = Bandit(monkeypatch, priors, values)
    assert {bandit.search(24) for _ in range(50)} == {7}
    bandit.graph.allowed[1] = False
    assert bandit.search(24) == -1


def test_the_gumbel_targets_follow_from_the_completed_q_values(monkeypatch, rng):
    for _ in range(20):
        priors, values = rng.dirichlet(np.ones(16)), rng.uniform(-0.2, 0.2, 16)
        bandit, policy = Bandit(monkeypatch, priors, values, network_value=0.1), np.zeros(16)
        bandit.search(48)
        value = gumbel.search_targets(bandit.graph, 1, bandit.root.logits, policy)
        visited, total = bandit.visits > 0, bandit.visits.sum()
        mixed = (0.1 + total * np.average(values, weights=priors * visited)) / (1 + total)
        completed = np.where(visited, values, mixed)
        sigma = gumbel.VALUE_SCALE * np.arctanh(0.95 * completed)
        assert policy == pytest.approx(softmax(np.log(priors) + sigma), abs=1e-6)
        assert policy @ completed > priors @ completed
        assert value == pytest.approx(np.average(values, weights=policy * bandit.visits))


@pytest.mark.parametrize("late_starts", [0, 1])
def test_self_play_labels_what_it_has_proven_truly(late_starts):
    examples = self_play(BLANK, 4, 20, late_starts=late_starts, seed=0)
    proven = np.flatnonzero(np.abs(examples.values) == 1)
    assert len(proven) > 40
    for row in proven:
        position = examples.position(row)
        assert examples.values[row] * position.player == winner(position)
    for row, policy in enumerate(examples.policies):
        assert set(np.flatnonzero(policy)) <= set(examples.position(row).moves())
        assert policy.sum() == pytest.approx(1) or (examples.values[row] == -1 and not policy.any())
    again = self_play(BLANK, 4, 20, late_starts=late_starts, seed=0)
    assert all(map(np.array_equal, examples[:3], again[:3]))


def test_late_starts_are_crowded_legal_and_closer_than_ordinary_games():
    network, crowded, leads = stored_network(), [], []
    for seed in range(40):
        examples = self_play(network, 9, 1, 1, knowledge=False, late_starts=1, seed=seed)
        start, last = examples.position(0), examples.boards[0, -1]
        owners = Counter(map(start.owner, range(81)))
        assert owners[1] - owners[-1] == (start.player == -1) and not start.is_over()
        assert start == Hex(9) or start.owner(last) == -start.player
        if owners[1] >= 8:
            crowded.append(abs(opinion(network, start).value))
        ordinary = self_play(network, 9, 1, 1, knowledge=False, seed=seed)
        leads.append(abs(opinion(network, ordinary.position(16)).value))
    assert len(crowded) > 10 and np.median(crowded) < 0.4 < np.median(leads)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_late_start_on_a_tiny_board_leaves_a_game_to_play(size):
    for seed in range(20):
        assert not self_play(BLANK, size, 1, late_starts=1, seed=seed).position(0).is_over()


TINY = (Stage(2, {3: 3, 4: 6}, 8, 1, 0.02, 2, 9), Stage(3, {4: 6}, 8, 2, 0.02, 2, 9, 0.5))


def test_training_goes_on_to_the_same_network(tmp_path):
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    with ThreadPoolExecutor(2) as executor:
        assert [row["generation"] for row in train(whole, executor, 3, 1, TINY)] == [1, 2, 3]
        list(train(stopped, executor, 2, 1, TINY))
        network_file(stopped, 2).unlink()  # as if it had been killed while learning
        played = games_file(stopped, 2).stat().st_mtime_ns
        assert [row["generation"] for row in train(stopped, executor, 3, 1, TINY)] == [2, 3]
        assert games_file(stopped, 2).stat().st_mtime_ns == played
        exported = export_generation(stopped, 3, executor, simulations=1)
    assert all(
        map(
            np.array_equal,
            load_network(network_file(whole, 3)),
            load_network(exported / "network.npz"),
        )
    )
    assert {path.name for path in exported.iterdir()} == {
        path.name for path in (DATA / "zero").iterdir() if path.is_file()
    }
    assert len(json.loads((exported / "swap_map.json").read_text())["11"]) == 121


def test_training_goes_on_from_a_network_that_has_no_games(tmp_path):
    save_network(BLANK, network_file(tmp_path, 2))
    with ThreadPoolExecutor(1) as executor:
        assert [row["generation"] for row in train(tmp_path, executor, 3, 1, TINY)] == [3]
    assert load_network(network_file(tmp_path, 3)).stem == pytest.approx(BLANK.stem, abs=0.2)


@pytest.mark.slow
def test_the_command_trains_on_a_cluster(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(
        "course.zero.export.export_generation",
        lambda *args: export_generation(*args, simulations=1),
    )
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, dashboard_address=None
    ) as cluster:
        options = ["--generations", "1", "--scheduler", cluster.scheduler_address]
        assert main(["hex", "train", str(tmp_path), *options]) == 0
        assert cluster.scheduler.n_tasks > 50
    figures, ending = capsys.readouterr().out.splitlines()
    assert json.loads(figures)["games"] == 200 and ending.endswith("generation_0001")
    network = str(tmp_path / "generation_0001" / "network.npz")
    command = [
        sys.executable,
        "-m",
        "course",
        "hex",
        "gtp",
        "--simulations",
        "9",
        "--network",
        network,
    ]
    done = subprocess.run(command, input="boardsize 3\ngenmove b\n", capture_output=True, text=True)
    assert done.stdout.split()[-1] in map(Hex(3).name, winning_openings(3))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gtp", "--network", "absent.npz"], "cannot read"),
        (["gtp", "--agent", "ucb", "--network", "absent.npz"], "only expert"),
        (["train", "unused", "--generations", "0"], "generations"),
    ],
)
def test_the_command_names_the_cause(arguments, cause, capsys):
    assert main(["hex", *arguments]) == 1 and cause in capsys.readouterr().err


def test_what_ships_is_small():
    assert sum(path.stat().st_size for path in (DATA / "zero").rglob("*")) < 10_000_000
