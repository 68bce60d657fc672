import csv
import dataclasses
import functools
import itertools
import random
import time

import loky
import networkx as nx
import pytest
from oracles import children, random_position, reference

from course import CourseError
from course.arena import SWAP, Table, match, random_agent
from course.cli.options import AGENTS
from course.compiling.stacks import Threads
from course.games import MAX, MIN, Coins, Hex, after
from course.games.cellsets import cell_set
from course.hex import PARTS, RULES, Engine
from course.hex.board.shortest_paths import shortest_paths
from course.hex.board.union_find import UnionFind
from course.hex.geometry import from_centre, neighbours
from course.hex.informed import PRIOR_GAMES, Informed
from course.hex.knowledge.bridge_playouts import bridge_playout
from course.hex.planning import fair_opening, is_worth_taking, thinking_time
from course.search import UCB1, QuickRaveTS, flat_monte_carlo, mcts
from course.search.budget import Budget
from course.search.monte_carlo.mcts import SearchTree, grow
from course.search.monte_carlo.rollouts import CellLog, RolloutLog, prepare_rollouts
from course.search.monte_carlo.simulation import BUSY


def test_the_command_line_knows_every_rule():
    assert (*RULES, "expert") == AGENTS


def test_distance_from_the_centre():
    graph = nx.Graph((cell, other) for cell in range(121) for other in neighbours(11, cell))
    assert {cell: from_centre(11, cell) for cell in graph} == nx.shortest_path_length(graph, 60)


def test_union_find_and_shortest_paths_agree_with_playing_the_moves():
    def stones_needed(position, player):
        size, graph = position.size, nx.DiGraph()
        for cell in (c for c in range(size**2) if position.owner(c) != -player):
            place = divmod(cell, size)[player == MIN]
            sources = [*neighbours(size, cell), *["near"] * (place == 0)]
            graph.add_edges_from(((s, cell) for s in sources), weight=1 - abs(position.owner(cell)))
            graph.add_edges_from([(cell, "far")] * (place == size - 1), weight=0)
        return nx.dijkstra_path_length(graph, "near", "far")

    rng = random.Random(0)
    for _ in range(40):
        size = rng.randrange(1, 7)
        position = random_position(Hex(size), rng.randrange(size**2), rng)
        for player in (MAX, MIN):
            mover = position._replace(player=player)
            needed = {move: stones_needed(mover.play(move), player) for move in mover.moves()}
            assert UnionFind(position, player).winning_cells() == [
                m for m in needed if not needed[m]
            ]
            assert set(shortest_paths(position, player)) == {
                m for m in needed if needed[m] == min(needed.values())
            }


def saving_moves(position, last):
    """Empty cells that, with `last`, are the two between two of the mover's stones or edges."""
    size, (row, column) = position.size, divmod(last, position.size)

    def ring(r, c):
        return {(r - 1, c), (r - 1, c + 1), (r, c - 1), (r, c + 1), (r + 1, c - 1), (r + 1, c)}

    def owner(r, c):
        return MAX if r in (-1, size) else MIN if c in (-1, size) else position.owner(r * size + c)

    return [
        r * size + c
        for r, c in ring(row, column)
        if not owner(r, c)
        and all(owner(*end) == position.player for end in ring(r, c) & ring(row, column))
    ]


def test_a_bridge_is_always_saved_in_the_middle_and_at_the_edge():
    # Red's b2 has a bridge to each edge of a 3 by 3 board, and so has Blue's.
    for start in (Hex(3), Hex(3, player=MIN)):
        found = flat_monte_carlo(Informed(start.play(4), 4), 8000, seed=0)
        assert set(found.scores.values()) == {start.player}
    assert (
        max(flat_monte_carlo(Informed(Hex(3).play(4), bridges=False), 8000).scores.values()) < 0.9
    )


def test_playouts_have_the_exact_odds_of_their_rule():
    @functools.cache
    def expected(position, last):
        if position.is_over():
            return position.result()
        moves = saving_moves(position, last)
        if len(moves) > 2:  # it takes the first or last of them, clockwise from above
            ring = neighbours(position.size, last)
            moves = [min(moves, key=ring.index), max(moves, key=ring.index)]
        moves = moves or list(position.moves())
        return sum(expected(position.play(move), move) for move in moves) / len(moves)

    start = after(Hex(4), "a1 d4 c2 b2 b4 a4")
    for move, mean in flat_monte_carlo(Informed(start), 400_000, seed=0).scores.items():
        assert mean == pytest.approx(expected(start.play(move), move), abs=0.02)


def test_amaf_counts_each_cell_for_one_side():
    arms = mcts(Informed(Hex(7), patterns=False), 1, QuickRaveTS(), seed=0).arms
    assert sum(arm.amaf_visits for arm in arms.values()) == 25


def test_a_log_of_bitboards_tells_exactly_the_moves_of_its_simulation():
    rng = random.Random(0)
    logs = [prepare_rollouts(game, amaf=True) for game in (Hex(), Coins(3))]
    assert [type(log) for log in logs] == [CellLog, RolloutLog]
    for _ in range(20):
        logs = [log.cleared() for log in logs]
        cells = {player: rng.sample(range(121), 40) for player in (MAX, MIN)}
        for log, (player, (first, *rest)) in itertools.product(logs, cells.items()):
            log.add(player, first)
            log.add_cells(player, cell_set(rest))
        for log, player in itertools.product(logs, cells):
            assert [c for c in range(121) if log.has(player, c)] == sorted(cells[player])


def test_a_learners_subclass_gets_the_general_log_and_the_same_counts():
    class Mine(Informed):
        pass

    start = after(Hex(9), "e5 d6 i9")
    for bridges in True, False:
        ours, mine = (
            mcts(kind(start, bridges=bridges), 500, QuickRaveTS(), seed=0, expand_after=4)
            for kind in (Informed, Mine)
        )
        assert mine.compiled and mine.arms == ours.arms


@pytest.mark.parametrize("size", range(1, 12))
def test_a_bridge_playout_follows_its_rule_move_for_move(size):
    def reds_by_the_rule(position, last, state):
        empty, choice, red = list(position.moves()), 0, []
        while empty:
            state = state * 6364136223846793005 % 2**63
            saves = saving_moves(position, last) if last >= 0 else []
            if saves:
                last = sorted(saves, key=neighbours(size, last).index)[-choice]
            else:
                last = empty[(state >> 31) * len(empty) >> 32]
            empty[empty.index(last)] = empty[-1]
            empty.pop()
            red += [last] * (position.player == MAX)
            position, choice = position.play(last)._replace(winner=0), state >> 30 & 1
        return sorted(red)

    rng = random.Random(size)
    for _ in range(5):
        position = random_position(Hex(size), rng.randrange(size**2), rng)
        last = rng.choice(
            [-1, *(c for c in range(size**2) if position.owner(c) == -position.player)]
        )
        log, state = prepare_rollouts(position, amaf=True), 2 * rng.getrandbits(62) + 1
        winner, red = (
            bridge_playout(position, last, state, log),
            reds_by_the_rule(position, last, state),
        )
        assert [c for c in range(size**2) if log.has(MAX, c)] == red
        for cell in red:
            if not position.is_over():
                position = position._replace(player=MAX).play(cell)
        assert winner == (position.winner or MIN)


def test_stones_that_overlap_or_lie_off_the_board_do_not_lead_a_playout_astray():
    board = Hex(4)._replace(red=cell_set([5, 60, 61]), blue=cell_set([5, 6, 62]))
    for state in range(1, 100, 2):
        log = prepare_rollouts(Hex(4), amaf=True)
        bridge_playout(board, 6, state, log)
        owners = [[log.has(player, cell) for cell in board.moves()] for player in (MAX, MIN)]
        assert list(map(sum, owners)) == [7, 7]


def test_expansion_order_and_priors():
    rng = random.Random(0)
    for _ in range(100):
        before = random_position(Hex(7), rng.randrange(25), rng)
        position = Informed(before).play(last := rng.choice(list(before.moves())))
        if not position.is_over():
            moves = list(position.moves())
            assert sorted(moves) == list(position.board.moves())
            order = [(move not in neighbours(7, last), from_centre(7, move)) for move in moves]
            assert order == sorted(order)
            favoured = {
                move for move in moves if position.prior(move)[0] > 0.7 * position.prior(move)[1]
            }
            assert favoured == set(saving_moves(position.board, last))


def test_a_tree_keeps_exactly_the_subtree_that_was_played_into():
    def counts(tree, node):
        return {
            move: (arm, counts(tree, tree._child(node, move)))
            for move, arm in tree.arms(node).items()
        }

    tree = SearchTree(Informed(Hex(4)), QuickRaveTS(), 4, 100_000)
    for _ in range(3):
        line = grow([tree], Budget(3000), 0).line[:2]
        below = counts(tree, tree._child(tree._child(0, line[0]), line[1]))
        tree.advance(line)
        assert counts(tree, 0) == below != {}
        # The other columns are allocated unfilled, so they may hold anything.
        pool = tree.pool
        cleared = pool.children, pool.wins, pool.visits, pool.amaf_wins, pool.amaf_visits
        assert not any(column[tree.nodes :].any() for column in cleared)


def test_a_busy_node_sends_whole_batches_and_a_quiet_one_chooses_every_time():
    def visits(batch, simulations):
        tree = SearchTree(Informed(Hex(7)), QuickRaveTS(), 8, 100_000, batch)
        return [arm.visits for arm in grow([tree], Budget(simulations), 0).arms.values()]

    def remainders(batch):
        pairs = zip(visits(batch, BUSY), visits(batch, BUSY + 800), strict=True)
        return {(later - earlier) % 8 for earlier, later in pairs}

    assert visits(8, BUSY) == visits(1, BUSY)
    assert remainders(8) == {0} != remainders(1)


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_threads_share_exactly_the_simulations_and_repeat(threads):
    first, second = (Engine(simulations=2001, threads=threads, seed=5)(Hex(7)) for _ in range(2))
    assert first == second
    assert first.simulations == sum(arm.visits for arm in first.search.arms.values()) == 2001


@pytest.mark.parametrize("threads", [None, 64])
def test_a_clock_gets_the_granted_cores_and_the_same_memory_on_any_number(threads, monkeypatch):
    pools = {}
    for cores in 1, 3:
        monkeypatch.setattr(loky, "cpu_count", lambda cores=cores: cores)
        engine = Engine(seconds=0.01, threads=threads, finishing=False)
        engine(Hex(5))
        pools[cores] = [sum(column.nbytes for column in tree.pool) for tree in engine._trees]
    assert (len(pools[1]), len(pools[3])) == (1, 3) and sum(pools[3]) <= sum(pools[1]) < 5e8


def test_on_a_starved_machine_the_clock_stops_more_threads_from_starting(monkeypatch):
    def slowly(threads, job, start=Threads.start):
        time.sleep(0.02)
        return started.append(job) or start(threads, job)

    started, engine = [], Engine(seconds=0.05, threads=8, finishing=False)
    engine.warm_up()
    monkeypatch.setattr(loky, "cpu_count", lambda: 64)
    monkeypatch.setattr(Threads, "start", slowly)
    choice = engine(Hex(5))
    assert len(started) == 1
    assert choice.simulations == sum(arm.visits for arm in choice.search.arms.values()) > 0
    monkeypatch.undo()
    assert engine(Hex(5).play(choice.move)).move != choice.move  # the idle trees are still good


def test_a_tree_is_not_reused_on_another_board():
    engine = Engine(simulations=500, threads=1)
    engine(Hex(5))
    assert engine(Hex(4)).search.arms.keys() == set(range(16))


@pytest.mark.parametrize("name", RULES)
def test_wins_in_one_or_else_blocks(name):
    engine = Engine(RULES[name], simulations=1)
    assert engine(after(Hex(3), "a1 b2 a2 c2")).move == 6
    assert engine(after(Hex(3), "a1 c1 a2")).move == 6
    assert engine(after(Hex(3), "a1 c1 a2")).reason == "block"


def test_it_finishes_a_won_game_and_resists_in_a_lost_one():
    def stones(**parts):
        score = match(
            Engine(simulations=2000, **parts), random_agent, Hex(), 10, openings=0, workers=1
        )
        assert score.wins == 10
        return sum(len(game.moves) for game in score.played) / 20

    assert stones() < min(25, stones(finishing=False, tactics=False))
    lost = after(Hex(7), "d4 a1 e2 a2 c6")
    choice = Engine(simulations=20_000, threads=1)(lost)
    assert choice.reason == "resist" and choice.move in shortest_paths(lost, MAX)


def shows_tactics(engine):
    return engine(after(Hex(3), "a1 c1 a2")).reason == "block"


def shows_bridges(engine):
    """Red's b2 has a bridge to each edge. In a tree of one ply, only playouts can save them."""
    flat = engine.copy(expand_after=10**6, finishing=False)
    return set(flat(Hex(3).play(4)).search.scores.values()) == {MAX}


def shows_patterns(engine):
    arms = engine.copy(simulations=1)(Hex(7)).search.arms
    return min(arm.amaf_visits for arm in arms.values()) >= PRIOR_GAMES


def shows_reuse(engine):
    found = engine(after(Hex(5), engine(Hex(5)).search.line[:2]))
    return sum(arm.visits for arm in found.search.arms.values()) > engine.simulations


def shows_finishing(engine):
    return engine(after(Hex(7), "d4 a1 e2 a2 c6 a3")).reason == "finish"


def shows_swapping(engine):
    return engine.choose(Table.start(Hex(7), pie=True).play("d4")) == SWAP


@pytest.mark.parametrize("part", PARTS)
def test_each_switch_controls_its_own_part_and_no_other(part):
    for switched_off in PARTS:
        engine = Engine(simulations=5000, threads=1, seed=0, **{switched_off: False})
        if (part, switched_off) != ("finishing", "bridges"):  # which makes the game look undecided
            assert globals()[f"shows_{part}"](engine) == (switched_off != part), switched_off


def test_the_pie_rule():
    engine, table = Engine(simulations=100), Table.start(Hex(), pie=True)
    assert engine.choose(table.play("f6")) == SWAP
    assert engine.choose(table.play("a1")) != SWAP != engine.choose(Table.start(Hex()).play("f6"))
    assert engine.choose(table) == fair_opening(11)
    assert not any(is_worth_taking(size, fair_opening(size)) for size in range(2, 12))


@pytest.mark.parametrize("overhead", [0, 0.05])
def test_the_clock_lasts_the_longest_game(overhead):
    left, cells = 300.0, list(range(121))
    for stones in range(0, 121, 2):
        red = sum(1 << cell for cell in cells[:stones])
        left -= overhead + thinking_time(Hex(11, (red % 2**63, red >> 63)), left, 300)
        assert left > 0
    assert left < 30


def test_small_solved_positions():
    with reference("hex_openings.csv").open() as file:
        for size, *_, winners in list(csv.reader(file))[1:4]:
            assert (
                Hex(int(size)).name(Engine(simulations=50_000, threads=1)(Hex(int(size))).move)
                in winners.split()
            )


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: Engine(simulations=0), "simulations"),
        (lambda: Engine(simulations=1, seconds=1), "not both"),
        (lambda: Engine(threads=1000), "threads"),
        (lambda: Engine(UCB1(-1)), "constant c"),
        (lambda: Engine()(Coins(3)), "only Hex"),
        (lambda: Engine()(children(Hex(1))[0]), "over"),
        (lambda: dataclasses.replace(Engine(), clock=0), "clock"),
    ],
)
def test_bad_input(action, cause):
    with pytest.raises(CourseError, match=cause):
        action()


def test_a_function_that_wraps_the_engine_opens_as_the_engine_does():
    def opening(pie, **settings):
        table = Table.start(Hex(7), pie)
        return table.choice_of(lambda position: Engine(simulations=2000, **settings)(position))

    assert Hex(7).name(opening(pie=True)) == "c2"
    assert Hex(7).name(opening(pie=True, swapping=False)) != "c2" != Hex(7).name(opening(pie=False))
