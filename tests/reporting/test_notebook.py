import json

import pytest

from helpers import ROOT

NOTEBOOK = ROOT / "examples" / "experiment.ipynb"


def test_the_notebook_stores_no_outputs():
    assert not [cell for cell in json.loads(NOTEBOOK.read_bytes())["cells"] if cell.get("outputs")]


@pytest.mark.slow
def test_the_notebook_runs(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output["data"] for output in outputs if "data" in output]
    verdict, *frames = (data["text/html"] for data in shown if "text/html" in data)
    assert "can be beaten" in verdict.lower()
    assert [frame.count('class="dataframe"') for frame in frames] == [1, 1, 1]
    assert any("image/png" in data for data in shown)
    assert "symmetry=true beats epsilon=0.5,symmetry=false" in outputs[-1]["text"]
