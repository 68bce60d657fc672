import asyncio

from nbformat import v4
from nbformat.sign import NotebookNotary

from course.support.released_widgets import StillsManager
from course.views.widgets.stills import WIDGET_VIEW, view_bundle


def test_only_the_first_releases_widgets_give_way_to_their_stills(tmp_path):
    still = {"text/html": "<p>A still</p>", "text/plain": "<widget>"}
    bundles = [view_bundle("old") | still, view_bundle("new"), still]
    cell = v4.new_code_cell(outputs=[v4.new_output("display_data", data) for data in bundles])
    cell.metadata.trusted = True  # as it is once it has been run
    notary = NotebookNotary(data_dir=str(tmp_path), db_file=":memory:")
    manager = StillsManager(root_dir=str(tmp_path), notary=notary)

    async def saved_and_opened():
        await manager.save(
            {"type": "notebook", "content": v4.new_notebook(cells=[cell])}, "a.ipynb"
        )
        return (await manager.get("a.ipynb"))["content"].cells[0]

    opened = asyncio.run(saved_and_opened())
    assert [WIDGET_VIEW in output.data for output in opened.outputs] == [False, True, False]
    assert opened.outputs[0].data == still and opened.metadata.trusted
