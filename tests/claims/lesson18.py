"""What the text of lesson 18 claims about its results."""

# %% packaged = knowledge.learn_patterns
assert all("*" in marks for marks in ranked[:6]) and weights[saving] > 20
assert weights[pattern(Hex(5), 2, last=-1)] < 0.1  # c1, on an empty board

# %% def is_guessed(
assert 8 * by_chance < by_pattern < 0.4

# %% region = range
assert len(smallest) == 8

# %% def what_it_knows(
narrow, c3 = after(Hex(7), "b2 d4 b5 b6 c5 d3 c3"), 16
favourite = max(narrow.moves(), key=lambda move: weights.get(pattern(narrow, move, c3), 1))
assert len(examine(narrow).moves) == 4 and favourite not in examine(narrow).moves

# %% def worth(
assert all(elo > 0 for elo, _, _ in counted.values()) and 270 < counted["all"][0] < 290
assert {name for name, (_, low, _) in counted.items() if low > 20} == {"connections", "all"}
assert timed["rollouts"][2] < 0 < timed["connections"][1]
assert all(timed[name][1] < 0 < timed[name][2] for name in ("priors", "all"))
assert timed["priors"][0] == 0 and 60 < timed["priors"][2] < 70
falls = {name: counted[name][0] - timed[name][0] for name in kinds if name != "all"}
assert max(falls, key=falls.get) == "rollouts"

# %% faithful = stored
assert (
    faithful.elo < 0 < counted["rollouts"][0] and faithful.elo_interval[1] > counted["rollouts"][1]
)

# %% def has_something_to_say(
assert examine(after(Hex(7), "d4")).verdict == "unknown" and shares[0] < 0.1 < shares[3]
