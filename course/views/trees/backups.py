"""Draws one step of an update rule: which positions it updates, and where each target came from."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import networkx as nx

from course.games import Position
from course.games.interface import Move, move_name
from course.learning.update_rules import Turn, check_update_rule
from course.support.errors import CourseError, whole
from course.tracing import Path
from course.views.labels import number_writer
from course.views.svg import Picture
from course.views.trees.game_tree import MAX_DRAWN_LEAVES, NodeStyle, render

TOLERANCE = 1e-9


class _TrackedPosition(NamedTuple):
    """A position that remembers the moves that led to it, since two ways may lead to one board."""

    position: Position
    path: Path
    seen: dict[Path, Position]

    @property
    def player(self) -> int:
        return self.position.player

    def moves(self) -> Iterable[Move]:
        return self.position.moves()

    def play(self, move: Move) -> Self:
        path = (*self.path, move)
        self.seen[path] = self.position.play(move)
        if len(self.seen) > 2 * MAX_DRAWN_LEAVES:
            raise CourseError("this search is too big to draw; lower the depth")
        return self._replace(position=self.seen[path], path=path)

    def is_over(self) -> bool:
        return self.position.is_over()

    def result(self) -> float:
        return self.position.result()


class _RecordingValueFunction:
    """Stands in for the value function. It records reads and updates, and learns nothing."""

    def __init__(self, evaluate: Callable[[Any], float]) -> None:
        self.evaluate = evaluate
        self.asked: dict[Path, float] = {}
        self.targets: dict[Path, float] = {}

    def estimate(self, position: Position) -> float:
        return position.result() if position.is_over() else self.evaluate(position)

    def value(self, tracked: _TrackedPosition) -> float:
        return self.asked.setdefault(tracked.path, self.estimate(tracked.position))

    def move(self, tracked: _TrackedPosition, target: float) -> None:
        if not tracked.is_over():
            self.targets[tracked.path] = target


def _source(path: Path, target: float, leaves: dict[Path, float]) -> Path | None:
    """Find the nearest leaf that has the target as its value."""
    equal = [
        leaf for leaf, value in leaves.items() if abs(value - target) < TOLERANCE and leaf != path
    ]
    return max(equal, key=lambda leaf: list(map(operator.eq, leaf, path)), default=None)


def draw_backup(
    rule: Any,
    look: Callable[..., Any],
    position: Position,
    evaluate: Callable[[Any], float],
    depth: int,
    title: str = "",
    half: bool = False,
) -> Picture:
    """Draw one update of `rule`, with each node's estimate, and highlight the nodes it updates.

    `look(position, depth, v, tree, prune)` is the search: it returns (value, leaf, move), and adds
    its inner nodes to `tree`. A rule that learns after the game is shown the next search too.
    """
    check_update_rule(rule)
    depth, prune = whole("depth", depth, 1), getattr(rule, "prune", True)
    v = _RecordingValueFunction(evaluate)
    seen: dict[Path, Position] = {(): position}
    root, tree = _TrackedPosition(position, (), seen), list[Any]()
    value, leaf, move = look(root, depth, v, tree, prune)
    leaves = dict(v.asked)
    if hasattr(rule, "after_search"):
        rule.after_search(v, tree)
    else:
        after, v.asked = root.play(move), {}
        following = v.value(after) if after.is_over() else look(after, depth, v, [], prune)[0]
        leaves = dict(v.asked)
        rule.after_game(v, [Turn(root, value, leaf, after, False)], following)
    graph = nx.DiGraph()
    styles: dict[Path, NodeStyle] = {}
    graph.add_node(())
    estimates = {path: v.estimate(here) for path, here in seen.items()}
    write = number_writer((), estimates.values(), places=2)
    for path, here in sorted(seen.items()):
        estimate = re.sub(r"\b0\.", ".", write(estimates[path]))
        styles[path] = NodeStyle(
            None if here.is_over() else here.player, estimate, current=path in v.targets
        )
        styles[path].bold = bool(path) and leaf.path[: len(path)] == path
        if not here.is_over() and any((*path, option) in seen for option in here.moves()):
            for option in here.moves():
                graph.add_edge(path, (*path, option))
                styles.setdefault((*path, option), NodeStyle(-here.player, faded=True, cut=True))
    for option in position.moves() if not hasattr(position, "nested") else ():
        styles[option,].branch = move_name(position, option)
    sources = {path: _source(path, target, leaves) for path, target in v.targets.items()}
    arrows = [(source, path) for path, source in sources.items() if source is not None]
    count = "1 node is updated" if len(v.targets) == 1 else f"{len(v.targets)} nodes are updated"
    title = f"{title}: {count}" if title else count
    return render(graph, styles, 26, title=title, arrows=arrows, page=280 if half else 700)
