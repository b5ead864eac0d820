"""The manual is current, and its commands, examples and notebooks run."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(<!-- setup -->\n)?```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run python docs/generate.py"


def test_links_lead_to_files():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)[^)\s]*\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_readme_and_tutorials_run(tmp_path, monkeypatch):
    """The pages share one folder, so a block that several have, such as the demo, runs once.

    A block after ``<!-- setup -->`` installs or downloads something, and is left out.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    done = set()
    for page in ("README.md", "docs/tutorial-folk.md", "docs/tutorial-piano.md"):
        names = {}
        for setup, language, code in BLOCK.findall((ROOT / page).read_text("utf-8")):
            if language == "python" and not setup:
                exec(compile(code, page, "exec"), names)
            elif not setup and code not in done:
                done.add(code)
                run = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
                assert run.returncode == 0, f"{page}\n{code}\n{run.stderr}"
    for result in ("folk.html", "piano.html"):
        assert 'class="mr-excerpt"' in (tmp_path / result).read_text("utf-8")


@pytest.mark.parametrize("name", ["1-folk-corpus", "2-piano-rules", "3-comparing-pianists"])
def test_notebook_runs(name, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "notebooks are stored without outputs"
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)
    shown = [output.get("data", {}) for cell in cells for output in cell.outputs]
    assert any("image/png" in data for data in shown)
    assert any("mr-excerpt" in data.get("text/html", "") for data in shown)
