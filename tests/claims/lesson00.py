"""What the text of lesson 00 claims about its results."""

from course.hex import winning_openings

# %% found = search.minimax
assert (found.value, found.leaves) == (0, 255_168)

# %% finished = after
assert finished.result() == games.MAX

# %% def first_thoughts(
diagonal = {4, 8, 12, 16, 20}
assert diagonal <= winning_openings(5)
for seed in range(5):
    few, many = (search.mcts(games.Hex(5), n, search.RaveTS(), seed=seed) for n in (100, 3000))
    assert sum(arm.visits > 0 for arm in few.arms.values()) > 12
    assert sum(many.arms[cell].visits for cell in diagonal) > 3000 / 2

# %% def hasty(
assert score.interval[0] > 0.7
