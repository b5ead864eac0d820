"""The manual is current, and its commands, examples and notebooks run."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)")
BLOCK = re.compile(r"^(<!-- setup -->\n)?```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def read(page):
    return (ROOT / page).read_text("utf-8")


def test_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run python docs/generate.py"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    broken = []
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for file, heading in LINK.findall(page.read_text("utf-8")):
            target = page.parent / (file or page.name)
            if not target.exists() or (heading and heading not in anchors(target)):
                broken.append(f"{page.name} links to {file}#{heading}")
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in LINK.findall(read("README.md").partition("## Manual")[2])}
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - listed == set()


def test_help_groups_the_commands_and_cuts_no_summary(cli):
    shown = " ".join(cli("--help").out.split())
    listed = re.findall(r"^\| \[`(\w+)`\].*? \| (.*) \|$", read("docs/commands.md"), re.MULTILINE)
    assert len(listed) > 15
    assert [name for name, summary in listed if f"{name} {summary}" not in shown] == []
    assert "Start here: demo" in shown
    assert "Other commands" not in shown, "give the new command a job in cli/overview.py"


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
    for result in ("folk/report.html", "piano/report.html"):
        assert 'class="mr-excerpt"' in (tmp_path / result).read_text("utf-8")


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb")))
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
