"""Opens notebooks that the first release saved, where a widget and its still were one output."""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager


class StillsManager(AsyncLargeFileManager):
    """Drops each such widget, for which JupyterLab would show an error, and so leaves the still."""

    def mark_trusted_cells(self, nb: Any, path: str = "") -> None:
        super().mark_trusted_cells(nb, path)  # first, since it checks the file's signature
        for cell in nb.cells:
            for bundle in (output.get("data", {}) for output in cell.get("outputs", ())):
                if bundle.get("text/plain") == "<widget>":
                    bundle.pop("application/vnd.jupyter.widget-view+json", None)
