"""What the text of lesson 19 claims about its results."""

# %% def relu(
for a, b, c, d in product([0, 1], repeat=4):
    assert (red_is_through(a, b, c, d) > 0) == bool((a and b) or (c and d))

# %% def new_network(
assert value == 0 and policy.max() == 1 / 8

# %% refinements_off =
assert sum(min(visits, theirs.get(move, 0)) for move, visits in ours.items()) > 120

# %% def first_thought(
assert result.interval[0] > 0.6

# %% policies =
assert curves["policy on winning stones"][2] < 0.65 < 0.8 < curves["policy on winning stones"][-1]
assert max(curves["stones judged rightly"][-3:]) >= 20 / 25

# %% inner_cells =
assert 2 < mistakes["ours, from 5 by 5"] < 24
assert mistakes["the stored network, with 400 simulations"] < mistakes["the stored network"] < 8

# %% stored =
clear = {name for name, score in stored.items() if score.interval[1] < 0.5}
assert clear == {"no_network", "half_the_time"}
assert stored["no_network"].share == 0 and stored["no_network"].games == 60
assert abs(stored["half_the_time"].share - 0.36) < 0.01
assert abs(stored["no_reuse"].share - 0.45) < 0.01
assert all(abs(stored[name].share - 0.5) < 0.02 for name in ("no_prover", "prover_in_the_tree_too"))
rival_time, default_time = np.sum([game.seconds for game in stored["no_prover"].played], axis=0)
assert round(1 / (1 - default_time / rival_time)) == 6

# %% def review(
chances, slips = costs(lost_game)
assert stored["no_network"].played[2].points == 0 and len(lost_game) == 59
assert 0.42 < chances[2] < 0.58 and 0.25 < chances[18] < 0.42 and chances[19] < 0.15
assert slips[0][1] == 19 and slips[0][0] > 1.5 * slips[1][0] and chances[-1] == 0

chances, _ = costs(stored["no_reuse"].positions(0)[45:61])
steps = np.diff(chances)
assert steps[steps > 0].sum() > 0.5 and steps[steps < 0].sum() < -0.15

# Red could win at b3, and plays a1. Blue must block there, which must not count as an even game.
thrown = [(after(Hex(3), "b1 a2 b2 a3"), ""), (after(Hex(3), "b1 a2 b2 a3 a1"), "a1")]
thrown.append((thrown[-1][0].play(7), "b3"))
chances, slips = costs(thrown)
assert chances[0] == 1 and chances[1] == chances[2] != 0.5

# %% review(your_game.positions())
your_game.move(60)
your_game.move(next(your_game.table.position.moves()))
assert "<img" in review(your_game.positions()).still
