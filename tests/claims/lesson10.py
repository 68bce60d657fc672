"""What the text of lesson 10 claims about its results."""

# %% def at_least(
assert at_least(3, 4) == 5 / 16
assert at_least(3, 4, p=0.4) > 1 / 6

# %% def interval(
assert rows[-1][1] < 0.75 and all(row[2] > 0.92 for row in rows)

# %% def games_needed(
assert [round(games_needed(p), digits) for p, digits in [(0.55, -2), (0.51, -3)]] == [800, 20_000]
matches = [[random.random() < 0.6 for _ in range(games_needed(0.6))] for _ in range(400)]
assert 0.72 < mean(interval(results)[0] > 0.5 for results in matches) < 0.88

# %% def player(
assert len(set(results)) == 1

# %% score = match
assert score.interval[0] > 0.5 and score.interval[1] < 0.8

# %% depths =
ratings = {name: rating for name, (rating, _, _) in standings.ratings().items()}
assert ratings["depth 8"] > ratings["depth 2"] > ratings["depth 1"]
assert ratings["depth 2"] - ratings["depth 1"] > (ratings["depth 8"] - ratings["depth 2"]) / 3

# %% def coin_pair(
assert fooled > 0.15

# %% def sequential(
at_fifty, far_ahead = rows[3][2], rows[4][2]
assert far_ahead < at_fifty / 2 and at_fifty < games_needed(0.5715) == 384

# %% def without(
costs = {name: -score.elo for name, score in scores.items()}
assert min(costs.values()) > 0
one, two = (scores[f"without {part}"].interval for part in ("one", "two"))
assert one[0] < two[1] and two[0] < one[1]
