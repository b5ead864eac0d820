"""A study's folder of results: a CSV file for each table, and one page that shows them all."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from tabulate import tabulate

from musicrules.api.tables import write_table
from musicrules.errors import Failure
from musicrules.files.atomic import PathLike, replacing, write_text
from musicrules.files.folders import filling

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "README.md"


class Results(dict[str, pd.DataFrame]):
    """The tables of a study by name. Each is written as it is added, if there is a folder.

    ``failures`` lists the inputs that the study had to leave out.
    """

    def __init__(self, title: str, folder: Path | None) -> None:
        self.folder = folder
        self.failures: list[Failure] = []
        self._blocks = [f"# {title}"]

    def say(self, text: str) -> None:
        """Add a paragraph or a heading, in Markdown."""
        self._blocks.append(text)

    def table(self, name: str, frame: pd.DataFrame, *, shown: bool = True) -> None:
        """Add ``name.csv``. The page shows it or, if it is long, only links to it."""
        self[name] = frame
        if self.folder:
            write_table(frame, self.folder / f"{name}.csv")
        self.say(markdown_table(frame) if shown else f"[{name}.csv]({name}.csv)")

    def figure(self, name: str, figure: "Figure") -> None:
        """Add ``name.png``."""
        if self.folder:
            with replacing(self.folder / f"{name}.png") as draft:
                figure.savefig(draft, dpi=150)
        self.say(f"![{name}]({name}.png)")

    def finish(self) -> None:
        """Write the page."""
        if self.folder:
            write_text(self.folder / PAGE, str(self))

    def __repr__(self) -> str:
        return "\n\n".join(self._blocks) + "\n"


@contextmanager
def collecting(title: str, folder: PathLike | None) -> Iterator[Results]:
    """Give a study its results, in a folder where it replaces only its own earlier ones."""
    if folder is None:
        yield Results(title, None)
        return
    page = Path(folder).expanduser() / PAGE
    is_ours = page.is_file() and page.read_bytes().startswith(f"# {title}\n".encode())
    with filling(folder, "reproduce", from_release=is_ours) as filled:
        if page.exists() and not is_ours:
            raise filled.refusal(PAGE, "this study")
        yield Results(title, filled.path)


def markdown_table(frame: pd.DataFrame) -> str:
    """Lay a table out in aligned Markdown, so that it also reads well as plain text."""
    cells = [map(_cell, row) for row in frame.astype(object).itertuples(index=False)]
    return tabulate(cells, list(map(_cell, frame)), "github", disable_numparse=True)


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.3f}"
    text = " ".join(str(value).split())
    return re.sub(r"[\\|`\[\]]|<(?=[\w/!?])", r"\\\g<0>", text)
