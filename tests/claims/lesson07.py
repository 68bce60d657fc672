"""What the text of lesson 07 claims about its results."""

# %% def playable(
assert left_to_right(*bitboards(after(Connect4(), "112")))[:3] == [cells(2), cells(8), cells(14)]

# %% def threats(
assert threats(three, three) == cells(0, 28)

# %% def by_questions(
assert nodes["centre first"] > 0.9 * nodes["baseline"] > 45 * nodes["a table"]

# %% def work(
assert narrow[1] < 0.8 * wide[1]

# %% discs = range
assert effort[-1] > 1000 * effort[0]

# %% def column_scores(
scores = column_scores(after(Connect4(), "433351475"), 60)
assert list(scores.values()) == [14, 16, 9, 0, 14, 16, 14]

# %% challenge = after
assert sum(score > 0 for score in column_scores(challenge, 60).values()) == 1
