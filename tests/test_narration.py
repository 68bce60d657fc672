"""What `play` says of the moves."""

import html
import random
import re

import pytest

from course.arena import SWAP, random_agent
from course.games import (
    Blackjack,
    Coins,
    Connect4,
    Dice,
    Game2048,
    Gardner,
    Hex,
    Kuhn,
    Leduc,
    Pig,
    TicTacToe,
    after,
    chance,
    game_tree,
)
from course.views import play


def lines(panel):
    assert not panel.error
    return list(map(html.unescape, re.findall(r'pre-wrap">(.*?)<', panel.screen.markup)))


@pytest.fixture
def luck(monkeypatch):
    """A list of the outcomes that chance will choose."""
    outcomes = []
    monkeypatch.setattr(random.Random, "choices", lambda *_: [outcomes.pop(0)])
    monkeypatch.setattr(random, "choices", lambda *_: [outcomes.pop(0)])
    return outcomes


GAMES = [
    (Coins(9), [1], [3], [], "You took 1 coin. The computer took 3 coins."),
    (TicTacToe(), [5], [1], [], "You played in cell 5. The computer played in cell 1."),
    (Connect4(), [4], [3], [], "You played in column 4. The computer played in column 3."),
    (Hex(3), ["b2"], ["a3"], [], "You played b2. The computer played a3."),
    (
        Gardner.from_rows("1n2k/P4/5/5/K4"),
        ["a4b5q"],
        ["e5e4"],
        [],
        "You moved the pawn from a4 to b5, taking a knight, and made it a queen. "
        "The computer moved the king from e5 to e4.",
    ),
    (Dice(sides=20), ["roll"], [], [18], "You rolled an 18."),
    (Dice(5), ["roll"], [], [1], "You rolled a 1, losing the score."),
    (
        Pig(pot=5),
        ["hold"],
        ["roll", "roll", "roll", "hold"],
        [3, 3, 6],
        "You held. The computer rolled a 3, a 3 and a 6, then held.",
    ),
    (
        Pig(),
        ["roll"],
        ["roll", "roll"],
        [1, 4, 1],
        "You rolled a 1. The computer rolled a 4 and a 1, losing the pot.",
    ),
    (Blackjack(), [], [], [8, 1, 1], "You drew an 8 and an ace. The dealer turned up an ace."),
    (Blackjack.hand(16, 6), ["stick"], [], [3, 10], "You stuck. The dealer drew a 3 and a 10."),
    (Blackjack.hand(16, 6), ["hit"], [], [2], "You hit, then drew a 2."),
    (Kuhn(), ["check"], ["bet"], [0, 2], "You checked. The computer bet."),
    (
        Leduc(),
        ["bet"],
        ["call"],
        [0, 5, 2],
        "You bet. The computer called. The shared card is a queen.",
    ),
    (
        Game2048.from_rows([[0, 2, 0, 0], *[[0] * 4] * 3]),
        ["left"],
        [],
        [13],
        "You slid the tiles left. A 4 appeared in row 2 of column 3.",
    ),
    (game_tree([chance(1, 2), chance(3, 4)]), [1], [], [0], "You played 1. Chance chose 0."),
]


@pytest.mark.parametrize(("start", "yours", "replies", "outcomes", "said"), GAMES)
def test_moves_in_words(luck, start, yours, replies, outcomes, said):
    luck += outcomes
    answers = iter(replies)
    panel = play(start, lambda position: next(answers))
    for move in yours:
        panel.click(move, panel.turn)
    assert lines(panel)[1] == said and luck == []


def test_the_deal_is_a_secret():
    assert lines(play(Leduc(), random_agent)) == ["You are Max. Your move."]


def test_who_is_who_after_a_swap():
    game = play(Hex(3), lambda position: SWAP, pie=True)
    game.click("b2", game.turn)
    assert lines(game)[:2] == ["You are Blue. Your move.", "You played b2. The computer swapped."]
    game = play(Hex(3), lambda position: min(position.moves()), pie=True)
    game.seat.value = "second"
    game.swap.click()
    assert lines(game)[1:] == ["You swapped. The computer played b1.", "Moves so far: a1 b1"]


@pytest.mark.parametrize("start", [Connect4(), Hex(4), Gardner(), TicTacToe(), Coins(20)])
def test_the_moves_so_far_lead_to_the_position(start):
    game = play(start, random_agent)
    for _ in range(3):
        game.click(random_agent(game.table.position), game.turn)
    game.attempt(game.undo)
    assert after(start, lines(game)[-1].removeprefix("Moves so far: ")) == game.table.position
