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
assert 0 < mistakes["the earlier network, with search"] <= mistakes["the stored network"] < 8

# %% stored =
clear = {name for name, score in stored.items() if score.interval[1] < 0.5}
assert clear == {"no_network", "no_reuse"} and stored["no_network"].elo < -400

# %% files =
assert all(-20 < low < 0 < high < 20 for _, low, high in rows.values())

# %% def review(
chances, slips = costs(lost_game)
assert stored["no_network"].played[1].points == 0 and len(lost_game) == 42
assert 0.3 < chances[3] < 0.5 and chances[19] > 0.9 and chances[-1] == 1
assert slips[1][0] > 0.05 and 0.18 < slips[0][0] < 0.32
assert all(lost_game[n][0].owner(played) == MIN for _, n, played, _ in slips[:2])

assert stored["no_network"].played[4].points == 1
chances, _ = costs(stored["no_network"].positions(4)[:51])
steps = np.diff(chances[35:])
assert (steps > 0.05).sum() >= 2 and (steps < -0.05).sum() >= 2

# Red could win at b3, and plays a1. Blue must block there, which must not count as an even game.
thrown = [(after(Hex(3), "b1 a2 b2 a3"), ""), (after(Hex(3), "b1 a2 b2 a3 a1"), "a1")]
thrown.append((thrown[-1][0].play(7), "b3"))
chances, slips = costs(thrown)
assert chances[0] == 1 and chances[1] == chances[2] != 0.5

# %% review(your_game.positions())
your_game.move(60)
your_game.move(next(your_game.table.position.moves()))
assert "<img" in review(your_game.positions()).still
