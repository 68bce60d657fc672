"""JupyterLab, Notebook 7 and the classic Notebook 6, driven in headless Chromium."""

import contextlib
import importlib.metadata
import os
import re
import shutil
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
IN_A_BROWSER = [
    pytest.mark.browser,
    pytest.mark.skipif(not BROWSER, reason="no Chromium or Chrome is on the PATH"),
]
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 240_000  # milliseconds: a cold cache, on a busy machine
OFFLINE = {"apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}'}
# Every cell stays in the page, and the notebook is never written back.
FOR_LESSONS = {
    "notebook-extension/tracker": '{"windowingMode": "none", "kernelShutdown": true}',
    "docmanager-extension/plugin": '{"autosave": false}',
}


@contextlib.contextmanager
def server(home, command=("course", "--port", "0"), settings=FOR_LESSONS):
    """Run a module, and yield the address that it prints. Jupyter keeps its files under `home`."""
    for name, text in (OFFLINE | settings).items():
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
    command = [sys.executable, "-m", *command, "--no-browser"]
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


class JupyterLab:
    """A front end, on one page of the browser. `address` is what its server printed."""

    module, route, widget = "jupyterlab", "lab/tree/{}?reset&", ".jp-OutputArea:has(.course-screen)"
    prompt, idle = ".jp-InputPrompt", "#jp-main-statusbar :text('Idle')"

    def __init__(self, page, address):
        self.page = page
        self.root, self.token = re.fullmatch(r"(http://[^/]+)/.*(token=\w+)", address).groups()

    @classmethod
    def serve(cls, home):
        """Start it as a user would, with its own command and its default settings."""
        with socket.create_server(("127.0.0.1", 0)) as free:  # Notebook 6 cannot choose a port
            port = free.getsockname()[1]
        return server(home, [cls.module, f"--port={port}", "--allow-root"], {})

    def open(self, name):
        self.page.goto(f"{self.root}/{self.route.format(name)}{self.token}")

    def wait_for_kernel(self):
        expect(self.page.locator(self.idle).first).to_be_attached()

    def choose(self, menu, command):
        self.page.get_by_role("menuitem", name=menu, exact=True).click()
        self.page.locator(f".lm-Menu-item[data-command='{command}']").click()

    def start_all(self):
        self.choose("Run", "runmenu:run-all")

    def start_saving(self):
        self.choose("File", "docmanager:save")

    def run_all(self):
        self.wait_for_kernel()
        self.start_all()
        running = self.page.locator(self.prompt, has_text="*")
        expect(running.first).to_be_attached()
        expect(running).to_have_count(0)

    def save(self):
        with self.page.expect_response(
            lambda reply: reply.request.method == "PUT" and "/api/contents/" in reply.url
        ):
            self.start_saving()

    def sessions(self):
        return self.page.request.get(f"{self.root}/api/sessions?{self.token}").json()

    def restart_kernels(self):
        for session in self.sessions():
            kernel = f"{self.root}/api/kernels/{session['kernel']['id']}"
            assert self.page.request.post(f"{kernel}/restart?{self.token}", timeout=PATIENCE).ok

    def shut_down_kernels(self):
        for session in self.sessions():
            self.page.request.delete(f"{self.root}/api/sessions/{session['id']}?{self.token}")


class Notebook7(JupyterLab):
    module, route = "notebook", "notebooks/{}?"
    # It also reads "idle" before there is a kernel.
    idle = ".jp-NotebookPanel-toolbar:has(.jp-KernelName:has-text('Python')) [data-status=idle]"


class Notebook6(Notebook7):
    widget, prompt, idle = ".output:has(.course-screen)", ".input_prompt", ".kernel_idle_icon"

    def wait_for_kernel(self):
        super().wait_for_kernel()
        self.page.wait_for_function("Jupyter.notebook.kernel?.widget_manager")

    def start_all(self):
        self.page.evaluate("Jupyter.notebook.execute_all_cells()")

    def start_saving(self):
        self.page.locator("#save-notbook button").click()  # sic


def installed_front_end():
    """Notebook 6 or 7 if this environment has one, and otherwise JupyterLab."""
    try:
        return Notebook6 if importlib.metadata.version("notebook").startswith("6.") else Notebook7
    except importlib.metadata.PackageNotFoundError:
        return JupyterLab
