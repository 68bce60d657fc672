"""A learner's first minutes, in JupyterLab in a real browser."""

import re

import lab
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not lab.BROWSER, reason="no Chromium or Chrome is on the PATH")


def test_the_first_lesson(tmp_path):
    with lab.server(tmp_path) as address, lab.browser_page() as page:
        page.goto(address)
        expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()
        stills = page.locator(".jp-OutputArea img")
        expect(stills.first).to_be_visible()
        assert all(stills.evaluate_all("images => images.map(image => image.naturalWidth)"))

        lab.run_all(page)
        game, thoughts = (page.locator(".jp-OutputArea:has(.course-screen)").nth(i) for i in (0, 1))

        picture = thoughts.locator(".course-screen svg")
        before = picture.text_content()
        thoughts.get_by_role("slider").press("End")
        expect(picture).not_to_have_text(before)

        game.get_by_role("button", name="a1", exact=True).click()
        expect(game).to_contain_text(re.compile("The computer (played|swapped)"))
        expect(game.locator("[data-move]").first).to_be_visible()
        assert game.locator("[data-move]").count() in (119, 120)  # a reply, or a swap
        expect(page.locator(".course-error, [data-mime-type*='stderr']")).to_have_count(0)
