"""What the text of lesson 01 claims about its results."""

from fractions import Fraction

# %% stag_hunt, chicken = classic
assert [len(pure_equilibria(game)) for game in (stag_hunt, chicken, fingers)] == [2, 2, 0]

# %% def outlook(
worst = {k / 60: min(np.array([k / 60, 1 - k / 60]) @ fingers.A) for k in range(61)}
assert worst[0.5] == -0.5 and max(worst, key=worst.get) == 35 / 60
assert np.isclose(worst[35 / 60], 1 / 12)

# %% def balance(
assert mixed_equilibrium(fingers) == (Fraction(7, 12), Fraction(7, 12))
assert mixed_equilibrium(chicken) == (Fraction(9, 10), Fraction(9, 10))

# %% edit_payoffs(classic("matching pennies"))
assert len(all_equilibria(MatrixGame([[1, 0], [0, 0]], [[1, 0], [0, 0]]))) == 2
tempted = MatrixGame([[9, -1], [-1, 1]], classic("matching pennies").B)
assert mixed_equilibrium(tempted) == (Fraction(1, 2), Fraction(1, 6))

# %% timid = MatrixGame
assert equilibria.dominated(timid, ROW, mixtures=False) == {}
assert list(equilibria.dominated(timid, ROW)) == ["safe"]

# %% rng = np.random.default_rng
assert all(np.isclose(floor, ceiling) for _, floor, ceiling in rows)

# %% wager = MatrixGame
assert [each.payoffs for each in all_equilibria(wager)] == [(0, 0), (0, 0)]

# %% concert = classic
assert safest[0] == Fraction(1, 3) and safest not in [each.row for each in all_equilibria(concert)]
assert {each.row[0] for each in all_equilibria(concert)} == {0, 1, Fraction(2, 3)}
keener = [mixed_equilibrium(MatrixGame([[bach, 0], [0, 1]], concert.B)) for bach in (2, 5, 9)]
assert {his for his, _ in keener} == {Fraction(2, 3)} and len({hers for _, hers in keener}) == 3

# %% market = MatrixGame
assert (len(ours), len(all_equilibria(market))) == (2, 3)
