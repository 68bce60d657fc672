"""What the text of lesson 17 claims about its results."""

# %% def worth(
assert stored["half_the_time"].interval[1] < 0.5

# %% def red_connects(
assert abs(means[0] - means[1]) < 0.1


# %% def curves(
def gap(games, share):
    """The largest difference between the two distribution functions."""
    a, b = 1 + share * games, 1 + (1 - share) * games
    m, x = a / (a + b), np.linspace(0, 1, 2001)
    normal = stats.norm(m, math.sqrt(m * (1 - m) / (a + b)))
    return max(abs(stats.beta(a, b).cdf(x) - normal.cdf(x)))


assert max(gap(games, share) for games in (30, 100) for share in (0.2, 0.5, 0.8)) < 0.04
assert min(gap(0, 0.5), gap(100, 0), gap(100, 1)) > 0.07

# %% table(rows, "match", "lead of the first")
clearly_worse = {name for name, score in stored.items() if score.interval[1] < 0.5}
assert {"full_spread", "exact_beta_equal_time"} <= clearly_worse
assert not {"exact_beta_against_normal", "expand_at_once"} & clearly_worse

# %% def heavy_fill(
light, heavy = ([int(share[:-1]) for share in row[1:]] for row in rows)
assert max(light) < 70 and abs(light[0] - light[1]) < 5 and min(heavy) >= 99

# %% def prior_wins(
assert intruded.name(max(wins, key=wins.get)) == "c4"

# %% def stones_to_win(
assert counts["tactics and finishing"] < 14 and 27 < counts["plain"] < 40

# %% parallel =
eight, two, timed, longer = parallel.values()
assert eight.interval[1] < two.interval[0] and two.interval[1] < 0.5 < timed.interval[0]
assert [round(score.elo, -1) for score in (eight, two, timed)] == [-300, -120, 70]
assert timed.interval[0] < longer.interval[1] and longer.interval[0] < timed.interval[1]
assert {len(score.played) for score in parallel.values()} == {120}
spent = np.sum([game.seconds for game in timed.played], axis=0)
assert 1.2 < spent[0] / spent[1] < 1.3
# Both threads were at work, and not taking turns on one core.
used = np.sum([game.processor for game in timed.played], axis=0)
assert used[0] / used[1] > 1.9

# %% def seconds_for(
assert left > 0

# %% def our_engine(
assert duel.interval[0] < 0.5 < duel.interval[1]
assert our_engine(threatened, trees=4) == urgent_move(threatened)
assert our_engine(Hex(3), trees=4) in {2, 3, 4, 5, 6}

# %% parts =
clear = {name for name, (_, _, high) in rows.items() if high < 0}
assert clear == {"no bridges", "no swapping", "half the time"}
assert rows["no bridges"][0] < -300

# %% entrants =
assert list(standings.ratings())[-1] == "random"
