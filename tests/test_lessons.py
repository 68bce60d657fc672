"""What nbval does not see: the saved files, every control, and the exercises as they are set."""

import json
import re

import ipywidgets
import pytest
from lessons import LESSONS, cells, results

from course import views
from course.exercises import Verdict
from course.lessons import NOTEBOOKS
from course.views.panel import Panel

every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
WIDGETS = {
    "explore",
    "analyse",
    "play",
    "replay",
    *(name for name in views.__all__ if name.startswith("step_through")),
}


@pytest.mark.parametrize(
    "path",
    [*LESSONS, *sorted(NOTEBOOKS.glob("solutions/*.ipynb"))],
    ids=lambda path: str(path.relative_to(NOTEBOOKS)),
)
def test_saved_for_reading(path):
    text = path.read_text(encoding="utf-8")
    notebook = json.loads(text)
    assert len(text.encode()) < 1_000_000
    assert "widgets" not in notebook["metadata"] and "jupyter.widget-view" not in text
    assert "ipykernel_" not in text and '"stderr"' not in text
    assert all(cell.get("execution_count", 1) for cell in notebook["cells"])
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", "".join(cells(path, "markdown"))):
        assert (path.parent / link).exists(), link


@every_lesson
def test_every_exercise_has_a_check_a_hint_and_a_solution(path):
    prose = "\n".join(cells(path, "markdown"))
    exercises = re.findall(r"### Exercise (\d+\.\d+)", prose)
    solutions = "".join(cells(NOTEBOOKS / "solutions" / path.name, "code"))
    assert len(exercises) >= 3 and prose.count("<summary>Hint") >= len(exercises)
    assert re.findall(r'check\(\s*"(.*?)"', "".join(cells(path, "code"))) == exercises
    assert sorted(re.findall(r'assert check\(\s*"(.*?)"', solutions)) == exercises


def ends(control):
    if hasattr(control, "options"):
        options = range(len(control.options))
        return "index", options if isinstance(control, ipywidgets.Dropdown) else (options[-1], 0)
    if hasattr(control, "max"):
        return "value", (control.max, control.min)
    return "value", [not control.value] if isinstance(control.value, bool) else []


def click_a_move(panel):
    if found := re.search(r'data-turn="(\d+)".*?data-move="(-?\d+)"', panel.screen.markup, re.S):
        panel.click(int(found[2]), int(found[1]))


def exercise_controls(panel):
    pictures = {panel.screen.markup}

    def look(control):
        assert panel.error == "", control
        pictures.add(panel.screen.markup)

    for control in panel.controls:
        if isinstance(control, ipywidgets.Button):
            if not control.disabled:
                control.click()
            look(control)
            continue
        trait, values = ends(control)
        start = getattr(control, trait)
        for value in [*values, start]:
            setattr(control, trait, value)
            look(control)
            click_a_move(panel)
            look(control)
    assert len(pictures) > 1


@every_lesson
def test_every_control_at_its_ends_and_every_exercise_unsolved(path):
    # The whole lesson runs first, as under Run All, so later cells have had their chance to meddle.
    shown = list(results(path, {"check", *WIDGETS}))
    panels = [thing for thing in shown if isinstance(thing, Panel)]
    assert panels
    for panel in panels:
        exercise_controls(panel)
    prose = "\n".join(cells(path, "markdown"))
    for verdict in (thing for thing in shown if isinstance(thing, Verdict)):
        title = re.search(rf"### Exercise {verdict.exercise}: (.*)", prose)[1]
        assert verdict.state == ("wrong" if title.startswith("find the") else "not attempted")
