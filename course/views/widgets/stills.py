"""The still picture that stands in for a widget whose kernel has gone.

JupyterLab picks a widget's view over every other form of the same output, and prints an error if
the kernel no longer has the widget. So a widget has two outputs: its view, and then its still.
A live view hides the still (see `panel.js`), and the still hides a view that has failed.
"""

import html
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from course.views.svg import Picture, tag

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
INVITATION = "Run this cell to use the controls:"
# In JupyterLab and in the classic Notebook, a view that has failed holds only text.
HIDE_FAILED_VIEW = (
    ":is(.jp-OutputArea-child, .output_area):has(+ * > * > .course-still)"
    ":not(:has(> :is(.jp-OutputArea-output, .output_subarea) > *)) { display: none; }"
)
WRAPPED_STILL = re.compile(r'<div class="course-still" [^>]*><style>.*?</style>(.*)</div>', re.S)


def view_bundle(model_id: str) -> dict[str, Any]:
    """Return a widget's first output, as version 2 of Jupyter's widget protocol defines it."""
    view = {"version_major": 2, "version_minor": 0, "model_id": model_id}
    return {WIDGET_VIEW: view, "text/plain": ""}


def still_bundle(key: str, picture: Picture, controls: Iterable[str]) -> dict[str, str]:
    """Return a widget's second output. Its live view finds it by `key`."""
    names = ", ".join(dict.fromkeys(controls))
    caption = tag("div", tag("em", html.escape(f"{INVITATION} {names}."))) if names else ""
    parts = tag("style", HIDE_FAILED_VIEW), picture.still, caption
    markup = tag("div", *parts, class_="course-still", data_still=key)
    return {"text/html": markup, "text/plain": "<widget>"}


def keep_only_stills(notebook: Any) -> list[int]:
    """Take the live widgets out of a notebook that nbformat has read, and leave their stills.

    Return the numbers of the cells, counting from 1, that have a widget with no still.
    """
    notebook.metadata.pop("widgets", None)
    lacking = []
    for number, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type != "code":
            continue
        bundles: list[Any] = [output.get("data", {}) for output in cell.outputs] + [{}]
        for bundle, following in pairwise(bundles):
            if bundle.pop(WIDGET_VIEW, None) is None:
                continue
            if still := WRAPPED_STILL.fullmatch(following.get("text/html", "")):
                bundle.clear()
                following["text/html"] = still[1]
            elif bundle.keys() <= {"text/plain"}:
                lacking.append(number)
        # A line of progress also leaves an empty output behind it.
        cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    return lacking
