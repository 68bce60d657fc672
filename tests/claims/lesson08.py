"""What the text of lesson 08 claims about its results."""

# %% def expectimax(
assert expectimax(tosses) == 6

# %% def rolling(
assert [round(rolling(score), 2) for score in (5, 20, 30)] == [7.5, 20, 28.33]


# %% def look_ahead(
def values(score, rolls):
    return search.expectimax(Dice(score), 2 * rolls, banked, scores=True).scores


assert [round(values(5, rolls)[ROLL], 1) for rolls in (1, 8, 9)] == [7.5, 10.2, 10.2]
assert 0 <= values(17, 9)[ROLL] - values(17, 1)[ROLL] < 0.1
for score in range(31):
    gains = [values(score, rolls)[ROLL] - score for rolls in (1, 2, 6)]
    assert {gain > 1e-9 for gain in gains} == {score < 20}

# %% def exact(
assert [round(exact(Dice(score)), 6) for score in (0, 5)] == [8.141795, 10.199846]

# %% def threshold(
for sides in range(2, 11):
    level = next(s for s in range(61) if exact(Dice(s, sides).play(ROLL)) <= s + 1e-9)
    assert level == sum(range(2, sides + 1))

# %% hated = games.Blackjack.hand
assert hated.name(found.move) == "hit" and 0 < found.scores[1] - found.scores[0] < 0.01

# %% def worth(
assert [advice(13, card, False) for card in (2, 6, 7)] == ["stick", "stick", "hit"]

# %% worth(games.Blackjack())
assert round(worth(games.Blackjack()), 7) == -0.0431131

# %% def bust_chance(
assert add_card(5, False, 1) == (16, True) and add_card(16, True, 10) == (16, False)

# %% def gamble(
assert (search.expectimax(plain).move, search.expectimax(cubed).move) == (0, 1)

# %% tiny_pig = games.Pig
assert games.after(tiny_pig, ["roll", 1, "roll", 1]) == tiny_pig
