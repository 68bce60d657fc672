"""Pictures of a recursive search at work, drawn from a trace of the learner's own function."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx

from course.games import Position, Tree, game_tree, random_tree
from course.support.errors import CourseError
from course.tracing import Path, Step, frozen, trace
from course.views.labels import Writer, number_writer
from course.views.svg import Picture, joined, paragraph
from course.views.trees.game_tree import (
    NodeStyle,
    as_position,
    default_styles,
    gap_for,
    render,
    results,
    unfold,
)
from course.views.widgets.panel import control
from course.views.widgets.stepper import Stepper

GREEK = {"alpha": "α", "beta": "β"}
SHAPES = [(2, 3), (3, 2), (2, 4)]  # branching and depth of random trees that fit on a page


def _writer(graph: nx.DiGraph, steps: Sequence[Step]) -> Writer:
    """Choose the digits once for a whole run, so that a number looks the same at every step."""
    found = [value for step in steps for value in (step.value, *step.bounds.values())]
    return number_writer(results(graph), found)


def _bound_labels(step: Step, write: Writer) -> list[str]:
    return [f"{GREEK[name]} = {write(value)}" for name, value in step.bounds.items()]


def _search_styles(
    graph: nx.DiGraph, steps: Sequence[Step], write: Writer
) -> dict[Path, NodeStyle]:
    styles = default_styles(graph, write)
    latest = {step.path: step for step in steps}
    for path, style in styles.items():
        step, above = latest.get(path), latest.get(path[:-1])
        style.faded = step is None
        style.cut = step is None and above is not None and above.event == "leave"
        if step and step.event == "leave":
            style.text = write(step.value)
        elif step:
            style.bold, style.note = True, "\n".join(_bound_labels(step, write))
    return styles


def draw_visits(search: Callable[..., Any], position: Any, **arguments: Any) -> Picture:
    """Run `search`, and draw what it returned at each node, with a cross on what it skipped.

    Any `arguments` go to the search; one called `depth` also limits the drawing.
    """
    position = as_position(position)
    graph = unfold(position, arguments.get("depth"))
    steps = trace(search, position, **arguments)
    return render(graph, _search_styles(graph, steps, _writer(graph, steps)))


def _caption(graph: nx.DiGraph, steps: Sequence[Step], write: Writer) -> str:
    step, position = steps[-1], graph.nodes[steps[-1].path]["position"]
    who = ("Chance", "Max", "Min")[position.player]
    bounds = " and ".join(_bound_labels(step, write))
    if position.is_over():
        return f"A leaf. It returns {write(step.value)}."
    if step.event == "enter":
        return f"Enter a node where {who} moves{bounds and ', with '}{bounds}."
    if step.event == "bounds":
        return f"Back at {who}'s node, now {bounds}."
    skipped = len(set(graph.successors(step.path)) - {step.path for step in steps})
    if skipped:
        branches = "1 branch" if skipped == 1 else f"{skipped} branches"
        cause = f"Cut-off: {bounds}." if bounds else "Cut-off."
        return f"{cause} {who} skips {branches} and returns {write(step.value)}."
    return f"{who} has seen every move, and returns {write(step.value)}."


class SearchStepper(Stepper):
    """The widget of `step_through`. An explicit tree can be edited as text."""

    def __init__(self, search: Callable[..., Any], position: Position) -> None:
        super().__init__()
        self.search, self.position = frozen(search), position
        self.text, inputs = None, []
        if type(position) is Tree:
            unfold(position)  # refuses a huge tree before it is written out
            self.first_text = str(position.nested())
            self.text = self.on_change(control("tree", self.first_text), self.restart)
            self.text.layout.width = "min(560px, 100%)"
            inputs = [self.text, self.button("Random tree", self.shuffle)]
        self.start_with(inputs)

    def restart(self) -> None:
        """Record the search of a new tree, and show its first step."""
        self.step.value = 0
        self.rerun()

    def shuffle(self) -> None:
        assert self.text is not None
        rng = random.Random()  # leaves the learner's own generator as it was
        self.text.value = str(random_tree(*rng.choice(SHAPES), seed=rng.getrandbits(32)).nested())

    def record(self) -> int:
        position = self.position
        self.steps: list[Step] = []  # after an error, the old tree is not stepped
        if self.text and self.text.value != self.first_text:
            position = game_tree(self.text.value, position.player, ragged=True)
        graph = unfold(position)
        steps = [
            step
            for step in trace(self.search, position)
            if step.event == "leave" or graph.out_degree(step.path)  # a leaf is one step
        ]
        if not steps:
            raise CourseError("the search must take a position as its first argument")
        self.graph, self.steps, self.write = graph, steps, _writer(graph, steps)
        # The columns leave room for every value to come, so that the tree stays in place.
        self.gap = gap_for(self.write(step.value) for step in steps if step.event == "leave")
        return len(steps)

    def draw(self) -> Picture:
        if not self.steps:
            self.record()  # raises the error again
        steps = self.steps[: self.step.value + 1]
        styles, step = _search_styles(self.graph, steps, self.write), steps[-1]
        here = styles[step.path]
        here.current = here.bold = True
        here.note = "\n".join(_bound_labels(step, self.write)) if here.player is not None else ""
        tree = render(self.graph, styles, self.gap, room=30 if step.bounds else 0)
        return joined([tree, paragraph(_caption(self.graph, steps, self.write))])


def step_through(search: Callable[..., Any], position: Any) -> SearchStepper:
    """Follow a recursive `search(position)` node by node, with its `alpha` and `beta` if any."""
    return SearchStepper(search, as_position(position))
