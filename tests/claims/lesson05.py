"""What the text of lesson 05 claims about its results."""

# %% def minimax(
assert {minimax(game_tree([[2, 10], [0.5, z]])) for z in (0, 0.1, 1, 5, 1000)} == {2}

# %% both_kinds = game_tree
assert alphabeta(both_kinds) == 5 and nodes_visited(alphabeta, both_kinds) == 11


# %% def pruning(
def share(branching, order):
    trees = (random_tree(branching, 6, order, seed) for seed in range(5))
    return mean(search.alphabeta(tree).leaves for tree in trees) / branching**6


assert share(2, 0) > 0.5 > share(3, 0) > share(4, 0) > share(5, 0)
assert 0.13 < share(5, 0) < 0.2 and min(share(b, -1) for b in range(2, 6)) > 0.8

# %% class BigFirst
assert [row[2] for row in rows] == [398_845_537, 14_295_281, 110_013]

# %% cautious = game_tree
assert search.alphabeta(cautious).move == 0

# %% score = match
assert score.losses == 0 and score.draws > 0

# %% board(games.Connect4(), found.scores, title=f"{found.nodes:,
assert set(found.scores.values()) == {0} and found.move == 1
