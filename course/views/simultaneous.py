"""Playing games in which both sides choose at once. The computer never sees your choice first."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from course.equilibria import ROW, MatrixGame
from course.equilibria.exact import mixture
from course.equilibria.matrix_games import check_game
from course.games import soccer
from course.seeds import luck
from course.tracing import frozen
from course.views.matrices import draw_matrix
from course.views.panel import Panel, control
from course.views.pictures import Picture, joined, number, paragraph, tag
from course.views.pitches import draw_pitch


def _buttons(actions: Sequence[str]) -> Picture:
    buttons = (tag("button", html.escape(name), data_move=i) for i, name in enumerate(actions))
    return Picture(tag("div", *buttons), "")


def _drawn_from(strategy: Any, actions: Sequence[str]) -> int:
    shares = mixture(strategy, actions, "the computer's").astype(float)
    return luck().choices(range(len(actions)), shares.tolist())[0]


class Repeated(Panel):
    def __init__(self, game: MatrixGame, agent: Callable[..., Any], you: int | str) -> None:
        super().__init__()
        check_game(game)
        self.game, self.agent, self.you = game, frozen(agent), game.seat(you)
        self.rounds: list[tuple[int, int]] = []  # (yours, the computer's)
        self.start([self.button("Start again", self.rounds.clear)])

    def move(self, move: int) -> None:
        strategy = self.agent([yours for yours, _ in self.rounds])
        self.rounds.append((move, _drawn_from(strategy, self.game.actions(1 - self.you))))

    def draw(self) -> Picture:
        yours, mine = self.game.actions(self.you), self.game.actions(1 - self.you)
        news = f"You are {self.game.players[self.you]}. Choose an action."
        if gains := [self.game.seen_by(self.you)[pair] for pair in self.rounds]:
            i, j = self.rounds[-1]
            news = (
                f"Round {len(gains)}: you played {yours[i]}, and I played {mine[j]}. "
                f"You get {number(gains[-1])}, which makes {number(sum(gains))} in all."
            )
        return joined([draw_matrix(self.game), paragraph(news), self.clickable(_buttons(yours))])


def play_matrix(game: MatrixGame, agent: Callable[..., Any], you: int | str = ROW) -> Repeated:
    """Play a matrix game over and over. `agent(your_past_actions)` is the computer's strategy."""
    return Repeated(game, agent, you)


class Soccer(Panel):
    def __init__(self, opponents: Mapping[str, Any]) -> None:
        super().__init__()
        self.opponents = {name: frozen(policy) for name, policy in opponents.items()}
        self.menu = self.on_change(control("opponent", list(opponents)), self.restart)
        self.start([self.menu, self.button("Start again", self.restart)], action=self.restart)

    def restart(self) -> None:
        self.state, self.goals = soccer.STARTS[0], [0, 0]
        self.news = "You are Red. Carry the ball off the right end."

    def move(self, move: int) -> None:
        policy = self.opponents[self.menu.value]
        strategy = policy[self.state] if isinstance(policy, Mapping) else policy(self.state)
        red, blue = soccer.ACTIONS[move], soccer.ACTIONS[_drawn_from(strategy, soccer.ACTIONS)]
        _, reward, following = luck().choice(soccer.step(self.state, red, blue))
        self.news = f"You chose {red}, and Blue chose {blue}."
        if following is None:  # the side that let in the goal starts with the ball
            self.goals[reward < 0] += 1
            self.news += " Goal!" if reward > 0 else " Blue scores."
        self.state = following or soccer.STARTS[reward > 0]

    def draw(self) -> Picture:
        pitch = draw_pitch(self.state, title="Red {}, Blue {}".format(*self.goals))
        return joined([pitch, paragraph(self.news), self.clickable(_buttons(soccer.ACTIONS))])


def play_soccer(opponents: Mapping[str, Any]) -> Soccer:
    """Play Red against any of some named policies for Blue."""
    return Soccer(opponents)
