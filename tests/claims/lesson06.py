"""What the text of lesson 06 claims about its results."""

from itertools import product

# %% through =
assert len(LINES) == 69 and (through[1], through[4]) == (3, 7)

# %% def weights(
assert evaluate(Connect4()) == 0

# %% def column_values(
values = [search.alphabeta(Connect4(), depth, hand_set).value for depth in range(1, 10)]
assert min(values[::2]) > 0 > max(values[1::2])
for depth, losing in [(3, 0), (4, 5)]:
    assert list(column_values(after(Connect4(), "445"), depth).values()).count(100) == losing

# %% def player(
assert knowing.interval[0] > 0.5 and deeper.interval[0] > 0.5


# %% def opponent(
def wins_at_once(position):
    return {move for move in position.moves() if position.play(move).is_over()}


for moves in ("41424", "4142437", "112233", "11223", "717273"):
    position = after(Connect4(), moves)
    wanted = wins_at_once(position) or {
        move for move in position.moves() if not wins_at_once(position.play(move))
    }
    assert len(wanted) == 1
    for depth, *settings in product((2, 3, 6), *[(-0.2, 0, 0.2)] * 3):
        assert opponent(position, depth, *settings).move in wanted
assert {opponent(Connect4().play(move), 4, 0, 0, 0).value for move in range(1, 8)} == {0}
pair = after(Connect4(), "4147")
assert opponent(pair, 1).move == 4 != opponent(pair, 1, three=-0.12).move

# %% doomed = after
assert [move for move in near if near[move] < 100] == [3] and set(far.values()) == {100}

# %% depths = range
assert round(total[-1] / last[-1], 1) == 1.4

# %% once, six_times =
assert six_times < once

# %% def searches(
assert len({tuple(found.value for found in trial) for trial in trials.values()}) == 1
assert min(AIDS, key=nodes.get) == "ordering" and nodes["all four"] < nodes["none"] / 8

# %% opinions = column_values
assert opinions[4] < opinions[3] < 0 and min(opinions.values()) > -20
