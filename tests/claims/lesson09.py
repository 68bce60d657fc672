"""What the text of lesson 09 claims about its results."""

# %% guesses =
assert abs(guesses[-1] - 5 / 7) < 1e-6

# %% def backed_up(
assert abs(value_iteration(Pig(goal=2))[Pig(goal=2)] - 5 / 7) < 1e-8

# %% solved = search.value_iteration
assert round((1 + solved[Pig()]) / 2, 7) == 0.5305927

# %% def advice(
assert [advice(0, 0, pot) for pot in (20, 21)] == ["roll", "hold"]
assert [advice(10, 50, pot) for pot in (25, 26)] == ["roll", "hold"]
assert advice(50, 10, 18) == "hold" and advice(0, 90, 60) == "roll"
assert all(advice(s, 90, pot) != "hold" for s in [0, *range(2, 100)] for pot in range(2, 61))
assert all(advice(s, 30, pot) != "hold" for s in range(80, 100) for pot in range(2, 61))

# %% def hold_at_20(
assert score.interval[0] > 0.5 and score.share < 0.6

# %% def random_levels(
assert 0.05 < 1 - pruned / full < 0.25

# %% tiles =
assert sum(tiles["tidiness", 3]) >= sum(tiles["room", 5]) > sum(tiles["tidiness", 1])
assert max(tiles["room", 1] + tiles["tidiness", 1]) < 2048 == tiles["tidiness", 5][1]
