"""What the text of lesson 13 claims about its results."""

# %% class Hundred
assert result == 0

# %% tiny = game_tree
assert shoot(tiny, 100) == (9, [1, 1]) and search.random_shooting(tiny, 100).line == (1, 1)

# %% sure =
assert max(ticket) > max(sure) and mean(ticket) < mean(sure)

# %% def move_means(
assert found.move == 4 and all(abs(ours[move] - found.scores[move]) < 0.15 for move in ours)

# %% score = match
assert score.interval[0] > 0.7

# %% class UCB1
assert [round(UCB1().score(arm), 2) for arm in (Arm(7, 10, 12), Arm(0, 2, 12))] == [1.40, 1.58]

# %% def exploration(
final = {c: regrets(UCB1(c), 2000, 400)[:, -1] for c in (0, 0.1, 0.5, 0.9, 1.4, 4)}
assert min(final, key=lambda c: final[c].mean()) == 0.5
assert np.percentile(final[4], 5) > 2 * np.median(final[0.5])
assert np.median(final[0.1]) < np.median(final[0.5]) and np.percentile(final[0.1], 95) > 190

# %% class Paying
assert counts["√2"] > 300 and counts["2"] > 300 and counts["20 × √2"] < 50

# %% def beliefs(
for run in range(1, 21):
    random.seed(run)
    worst, _, best = pull_arms(CHANCES, Thompson(), 3000)
    assert best.visits > 9 * worst.visits  # so its curve is under a third as wide

# %% PULLS, RUNS = 30_000
assert list(lines) == sorted(lines, key=lambda name: -lines[name][-1])
assert racers["epsilon-greedy, 0.1"][:, 999].mean() < racers["UCB1, c = √2"][:, 999].mean()

# %% means = move_means
assert means[1] > means[0] and search.flat_monte_carlo(tiny, 10_000).move == 1
