"""The `course` command's own JupyterLab, driven in headless Chromium."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import time

from playwright.sync_api import expect, sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 240_000  # milliseconds: a cold cache, on a busy machine
SETTINGS = {
    # Every cell stays in the page, and the notebook is never written back.
    "notebook-extension/tracker": '{"windowingMode": "none", "kernelShutdown": true}',
    "docmanager-extension/plugin": '{"autosave": false}',
    "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
}


@contextlib.contextmanager
def server(home):
    """Yield the address that `course` prints. Jupyter keeps its files under `home`."""
    for name, text in SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
    }
    environment = os.environ | {name: str(home / folder) for name, folder in folders.items()}
    command = [sys.executable, "-m", "course", "--no-browser", "--port", "0"]
    log = home / "log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment, cwd=home)
    try:
        while not (found := re.search(r"http://127\.0\.0\.1:\d+/\S*token=\w+\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        yield found[0].strip()
    finally:
        process.terminate()
        process.wait(60)


@contextlib.contextmanager
def browser_page(height=900):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": height})
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield page
        browser.close()


def open_lesson(page, address, name):
    root, token = re.fullmatch(r"(http://[^/]+)/.*(token=\w+)", address).groups()
    page.goto(f"{root}/lab/tree/{name}?reset&{token}")


def run_all(page):
    expect(page.locator(".jp-StatusBar-Widget, #jp-main-statusbar").first).to_contain_text("Idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()
    running = page.locator(".jp-InputPrompt", has_text="*")
    expect(running.first).to_be_attached()
    expect(running).to_have_count(0)


def shut_down_kernels(page, address):
    root, token = re.fullmatch(r"(http://[^/]+)/.*(token=\w+)", address).groups()
    for session in page.request.get(f"{root}/api/sessions?{token}").json():
        page.request.delete(f"{root}/api/sessions/{session['id']}?{token}")
