"""Every kind of widget, on the front end that is installed: Notebook 6 or 7, or else JupyterLab.

pytest -m browser tests/test_front_ends.py
"""

import re

import lab
import nbformat
from playwright.sync_api import expect
from widget_actions import TROUBLE, exercise

pytestmark = lab.IN_A_BROWSER

# Nothing here is compiled, so that the test is quick in a new environment.
SETUP = """
import random
import time
from types import SimpleNamespace

from course.equilibria import classic
from course.games import *
from course.views import *

def leftmost(position):
    time.sleep(0.1)  # long enough for the board to be drawn with no moves
    return min(position.moves())

def negamax(position):
    if position.is_over():
        return position.player * position.result()
    return max(-negamax(position.play(move)) for move in position.moves())

def select(root):
    return [root]

def back_up(path):
    path[0].visits += 1

def mcts(position, simulations):
    back_up(select(SimpleNamespace(position=position, wins=0, visits=0, children={})))

def chosen(n=1, x=0.5, stops=10, menu="a", tick=False):
    return table([[n, x, stops, menu, tick]], "n", "x", "stops", "menu", "tick")
"""
WIDGETS = {
    "connect4": "play(Connect4(), leftmost)",
    "hex": "play(Hex(3), leftmost, pie=True)",
    "chess": "play(Gardner(), leftmost)",
    "2048": "play(Game2048.from_rows([[0] * 4, [0, 2, 4, 0], [0] * 4, [0] * 4]))",
    "analyse": "analyse(TicTacToe(), '5', lambda position: {})",
    "matrix": "play_matrix(classic('matching pennies'), lambda past: [1, 0])",
    "soccer": "play_soccer({'drunkard': lambda state: [0.2] * 5})",
    "explore": "explore(chosen, n=(0, 3), x=(0, 1, 0.1), stops=[1, 10], menu=[*'ab'], tick=False)",
    "editor": "edit_payoffs(classic('matching pennies'))",
    "replay": "replay([Coins(3), Coins(2), Coins(0)])",
    "stepper": "step_through(negamax, [[0.1234, 0.1232], [1, 2]])",
    "mcts": "step_through_mcts(mcts, Coins(3))",
}


def act(widget, action):
    screen = widget.locator(".course-screen")
    before = screen.get_attribute("data-updates")
    action()
    expect(screen).not_to_have_attribute("data-updates", before)


def play_by_keyboard(page, widgets):
    def enter():
        page.keyboard.press("Enter")

    # The focus is set once, and the second move is played from where the first has left it.
    for name in "connect4", "chess", "2048", "analyse", "matrix", "soccer":
        widgets[name].locator("[data-move], [data-pick]").first.focus()
        for _ in range(2):
            if name == "chess":
                enter()  # picks the piece
            act(widgets[name], enter)
            expect(widgets[name].locator("[data-move]:focus, [data-pick]:focus")).to_have_count(1)
    widgets["connect4"].get_by_role("button", name="4").focus()
    for key in "Enter", "Space":
        act(widgets["connect4"], lambda key=key: page.keyboard.press(key))
    expect(widgets["connect4"]).to_contain_text("Moves so far: 1 1 1 1 4 1 4 1")

    board = widgets["hex"]
    act(board, lambda: board.locator("select").select_option(index=1))
    act(board, lambda: board.get_by_role("button", name="Swap colours").press("Enter"))
    expect(board.locator("[data-move]:focus")).to_have_count(1)


def test_widgets_work_and_come_back_after_saving(tmp_path):
    cells = list(map(nbformat.v4.new_code_cell, [SETUP, *WIDGETS.values()]))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "all.ipynb")
    front_end = lab.installed_front_end()
    with front_end.serve(tmp_path) as address, lab.browser_page() as page:
        jupyter = front_end(page, address)
        live = page.locator(".course-screen[data-updates]")
        stills = page.get_by_text("Run this cell to use the controls").locator("visible=true")
        widgets = {name: page.locator(jupyter.widget).nth(i) for i, name in enumerate(WIDGETS)}
        complaints = page.get_by_text(re.compile("Error (displaying|rendering)|be displayed"))

        def reload():
            """Returns the number of widgets that the front end could not find."""
            jupyter.open("all.ipynb")
            jupyter.wait_for_kernel()
            expect(page.locator(".course-still")).to_have_count(len(WIDGETS))
            expect(page.get_by_text("Loading widget")).to_have_count(0)
            return page.get_by_text("model not found").count()

        jupyter.open("all.ipynb")
        jupyter.run_all()
        assert page.locator(TROUBLE).all_inner_texts() == []
        expect(live).to_have_count(len(WIDGETS))
        assert stills.count() == 0
        play_by_keyboard(page, widgets)
        widgets["replay"].locator(".widget-play button").first.click()
        expect(widgets["replay"]).to_contain_text("0 coins")
        assert [name for name, widget in widgets.items() if exercise(widget) < 2] == []

        jupyter.save()
        # On a busy machine, JupyterLab may give up on a widget just as it arrives.
        assert any(reload() == 0 for _ in range(8))
        expect(live).to_have_count(len(WIDGETS))
        assert stills.count() == 0
        act(widgets["matrix"], widgets["matrix"].locator("[data-move]").first.click)

        jupyter.restart_kernels()
        reload()
        expect(stills).to_have_count(len(WIDGETS))
        assert live.count() == 0 and complaints.locator("visible=true").count() == 0
        expect(page.get_by_role("img", name="a game tree of 7 nodes")).to_be_visible()
