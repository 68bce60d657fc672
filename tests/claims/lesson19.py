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
assert 0 < mistakes["the stored network, with search"] <= mistakes["the stored network"]

# %% stored =
clear = {name for name, score in stored.items() if score.interval[1] < 0.5}
assert clear == {"no_network", "no_reuse"} and stored["no_network"].elo < -400

# %% files =
assert all(-20 < low < 0 < high < 20 for _, low, high in rows.values())
