"""Does all that can be done to a widget in the browser, with ipywidgets 7 or 8."""

import re

from playwright.sync_api import expect

TROUBLE = (
    ".course-error, .jupyter-widgets-error-widget, [data-mime-type*='stderr'], "
    ".output_stderr, .output_error"
)
IS_AT = """(slider, [end, percent]) =>
    slider.ariaValueNow ? slider.ariaValueNow === slider[end] : slider.style.left === percent"""


def actions(widget):
    """Each thing that can be done to a widget. The next is looked for once the last has acted."""
    if widget.locator("[data-pick]").count():
        widget.locator("[data-pick]").first.click()
    if widget.locator("[data-move]").count():
        yield widget.locator("[data-move]").locator("visible=true").first.click
    for slider in widget.locator("[role=slider], .ui-slider-handle").all():
        for key, *end in [("End", "ariaValueMax", "100%"), ("Home", "ariaValueMin", "0%")]:
            if not slider.evaluate(IS_AT, end):
                yield lambda slider=slider, key=key: slider.press(key)
    for menu in widget.locator("select").all():
        for index in range(menu.locator("option").count()):
            if menu.evaluate("menu => menu.selectedIndex") != index:
                yield lambda menu=menu, index=index: menu.select_option(index=index)
    for box in widget.locator(".course-payoff input").all():
        yield lambda box=box: (box.fill("7.5"), box.press("Enter"))
    for control in widget.locator("input[type=checkbox], button.widget-button").all():
        if control.is_enabled():
            yield control.click


def exercise(widget):
    """Returns how many different pictures it showed."""
    screen = widget.locator(".course-screen")

    def picture():
        return re.sub(r'data-turn="\d+"', "", screen.inner_html())

    expect(screen).to_have_attribute("data-updates", re.compile(r"\d"))
    pictures = {picture()}
    for act in actions(widget):
        before = screen.get_attribute("data-updates")
        act()
        expect(screen).not_to_have_attribute("data-updates", before)
        assert widget.locator(TROUBLE).all_inner_texts() == []
        pictures.add(picture())
    return len(pictures)
