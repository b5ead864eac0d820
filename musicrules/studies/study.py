"""The result of reproducing a paper: headed tables, which print and save as Markdown and CSV."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from musicrules.api.tables import write_table
from musicrules.formats.atomic import write_text

_MARKUP = re.compile(r"[|\[\\]|<(?=[A-Za-z/!])")  # what would make a label a cell, link or tag


class Section(NamedTuple):
    """One table with its heading and a note on how to read it. ``key`` names its file."""

    key: str
    heading: str
    note: str
    table: pd.DataFrame


@dataclass(frozen=True, repr=False)
class Study:
    """Some sections. ``study[key]`` gives one's table, and ``str(study)`` all as Markdown."""

    title: str
    sections: Sequence[Section]

    def __getitem__(self, key: str) -> pd.DataFrame:
        return {section.key: section.table for section in self.sections}[key]

    def write(self, folder: Path) -> None:
        """Write each table as ``<key>.csv``, and the whole as ``summary.md``."""
        for section in self.sections:
            write_table(section.table, folder / f"{section.key}.csv")
        write_text(folder / "summary.md", f"{self}\n")

    def __repr__(self) -> str:
        parts = [f"## {s.heading}\n\n{s.note}\n\n{_markdown(s.table)}" for s in self.sections]
        return "\n\n".join([f"# {self.title}", *parts])

    def _repr_html_(self) -> str:
        return f"<h2>{escape(self.title)}</h2>" + "".join(
            f"<h3>{escape(section.heading)}</h3><p>{escape(section.note)}</p>"
            + section.table.to_html(index=False, na_rep="", float_format=_cell)
            for section in self.sections
        )


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.3f}".removesuffix(".000")
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def _markdown(table: pd.DataFrame) -> str:
    columns = [[_cell(name), "---", *map(_cell, values)] for name, values in table.items()]
    padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in columns]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))
