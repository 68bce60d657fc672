"""What the text of lesson 16 claims about its results."""

import numpy as np

# %% def random_game(
assert {random_game(Hex(5))[0].result() for _ in range(200)} == {MAX, MIN}

# %% scores = search.alphabeta
assert {Hex(3).name(move) for move in scores if scores[move] > 0} == {"a2", "a3", "b2", "c1", "c2"}

# %% def win_rates(
middle = [24, *neighbours(7, 24)]
assert sum(amaf[cell] for cell in middle) / 7 > sum(amaf.values()) / 49

# %% class RaveTS
winning = {move for move in scores if scores[move] > 0}
assert max(ours, key=lambda move: ours[move].visits) in winning
assert search.mcts(Hex(3), 500, RaveTS()).move in winning


# %% def thoughts(
def typical(rule):
    """The favourite's visits, the cells tried, and the fewest AMAF visits, over its 20 runs."""
    runs = [search.mcts(Hex(7), 300, rule, seed=run).arms.values() for run in range(1, 21)]
    visits = np.array([[arm.visits for arm in arms] for arms in runs])
    amaf = [min(arm.amaf_visits for arm in arms) for arms in runs]
    return np.median([visits.max(axis=1), (visits > 0).sum(axis=1), amaf], axis=1)


plain, rave, biased = map(typical, [UCB1(0), RaveUCB(0, 0.02), RaveUCB(0, 0.5)])
assert plain[0] < rave[0] < biased[0]
assert plain[1] == 49 > 2 * rave[1] and rave[2] > 100

# %% agents =
assert set(list(live.ratings())[:2]) == {"RAVE-UCB", "RAVE-TS"}

# %% by_simulations = load_tournament
for standings in (by_simulations, by_time):
    assert set(list(standings.ratings())[:2]) == {"rave-ucb", "rave-ts"}
    low, high = standings.scores["rave-ucb", "rave-ts"].interval
    assert low < 0.5 < high
assert next(iter(by_time.ratings())) == "rave-ucb"

# %% class MyRule
assert race.interval[0] > 0.5

# %% won = bridged._replace
assert 0.55 < chance < 0.7
