"""What the text of lesson 04 claims about its results."""

import pytest

# %% def minimax(
assert minimax(tiny) == 3

# %% three_plies = game_tree
assert minimax(three_plies) == -2

# %% SIDES =
assert payoffs[0][0] == max(row[0] for row in payoffs) == min(payoffs[0])

# %% def verdicts(
assert best_move(Coins(7)) == 3 and minimax(Coins(16)) == -1

# %% class Misere
assert [n for n in range(1, 17) if minimax(Misere(n)) < 0] == [1, 5, 9, 13]

# %% def tree_size(
assert round(tree_size(32) / tree_size(31), 2) == 1.84

# %% coin_value(1)  # the first call compiles
with pytest.raises(ValueError, match="Over 34 coins"):
    coin_value(10**6)

# %% found = search.minimax(Coins(32))
assert found.value == -1
assert found.nodes == 398_845_537

# %% def scored(
assert [move for move in range(2, 10) if minimax(after(start, [1, move])) == 0] == [5]
found = search.minimax(start)
assert (found.value, found.nodes, found.leaves) == (0, 549_946, 255_168)

# %% play(start, search.minimax)
doomed = after(start, "125")
assert (best_move(doomed), search.minimax(doomed).move) == (3, 9)

# %% depths = range
assert round(leaves[-1] / leaves[-2]) == 7

# %% def look_ahead(
for coins, depth in [(7, 3), (11, 5), (15, 7), (19, 9), (23, 11)]:
    assert [search.minimax(games.Coins(coins), d).value for d in (depth - 1, depth)] == [0, 1]
