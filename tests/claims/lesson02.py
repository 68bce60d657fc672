"""What the text of lesson 02 claims about its results."""

# %% target = equilibria.solve_zero_sum
assert np.allclose(target, [0.25, 0.5, 0.25])

# %% def best(
assert min(exploitability(x, y) for x, y in chase(1000)) == 2

# %% def paths(
rings = []
for prize in range(1, 10):
    changed = MatrixGame([[0, -1, prize], [1, 0, -1], [-prize, 1, 0]])
    rings.append(equilibria.solve_zero_sum(changed).row)
    for name, method in METHODS.items():
        run = method(changed, 3000)
        assert run.exploitability_played[-20:].min() > 0.3
        assert (run.exploitability[-1] < 0.15) == (name != "best response" or prize == 1)
rock, paper, _ = np.diff(np.array(rings, float), axis=0).T
assert max(rock) < 0 < min(paper)

# %% def race(
assert lines["regret matching"][-1] < lines["regret matching"][0] / 100
assert (
    lines["fictitious play"][0] / 100
    < lines["fictitious play"][-1]
    < 0.05
    < lines["best response"][-1]
)

# %% shapley = classic
assert len(equilibria.all_equilibria(shapley)) == 1
assert all(run.exploitability[100:].min() > 0.1 for run in runs.values())
