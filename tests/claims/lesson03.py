"""What the text of lesson 03 claims about its results."""

# %% def worth(
assert np.isclose(worth(attack("far", "run"), {"near": 0.8}, 0.7), 0.56)

# %% def value_iteration(
assert np.allclose(rows[-1][1:], [0.56, 0.8, 1])

# %% def charger(
duel = Pitch(red=(0, 1), blue=(0, 2), ball="red")
plans = [markov.best_response(game, ROW, drunkard, d).policies[ROW][duel] for d in (0.1, 0.3, 0.9)]
assert [ACTIONS[plan.index(1)] for plan in plans] == ["right", "down", "down"]
still, charged = (markov.best_response(game, ROW, blue, 0.9).values for blue in (statue, charger))
assert {still[state] for state in game.states if state.ball == "blue"} == {0}
assert charged[Pitch(red=(1, 3), blue=(0, 2), ball="blue")] < 0

# %% def worst_case(
assert all(hoped > 0 > worst for _, hoped, worst in rows)
assert max(responses, key=lambda name: responses[name].value) == "charger"

# %% again = shapley_sweep
assert round(solved.values[duel], 2) == 0.23 and blue[duel][ACTIONS.index("right")] > 0.5
assert round(red[duel][ACTIONS.index("down")], 1) == 0.6 and max(blue[duel]) < 0.9

# %% "a best response gets",
assert abs(solved.value) < 1e-6 and abs(worst_case(red)) < 1e-6
assert all(0 < safe < best + 1e-6 for _, safe, best in rows)

# %% def turned(
assert abs(the_most) < 1e-6
