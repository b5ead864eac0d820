"""A user's own analysis, joined to the melody by note id.

An analysis has one row a note, as a note list exported from the score does. Its labels often stand
on just one note of a chord, so a label counts for every note that starts with that one. Each
column ``x`` gives three attributes: ``annotation_x`` (at this note), ``annotation_next_x`` (at the
next melody note) and ``annotation_last_x`` (the latest label, which for a chord or key is the one
in force). A column that labels nearly every note gives only the first.
"""

import re

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.theory.line import Line, following

_ID_COLUMNS = ("score_id", "id", "note_id", "xml_id")
# What a note list says of the note itself, or of the piece as a whole, is no analysis.
_NOT_ANALYSIS = re.compile(
    r"(onset|offset|duration|unnamed)(_.*)?|pitch|voice|staff|part|pass|bar|measure|(xml_)?m[nc]"
    r"|timesig|volta|globalkey|piece|file|"
)
_NEARLY_ALL = 0.9


def annotation_columns(line: Line, annotations: pd.DataFrame) -> dict[str, np.ndarray]:
    """Turn an analysis into attribute columns.

    The id is in a column ``id`` or ``score_id``. ``n3-2``, or ``n3`` with 2 in a column ``pass``,
    is the second time that ``n3`` comes round. A pass that has no row of its own takes the first
    row for that note.

    Raises
    ------
    MusicRulesError
        If there is no id column, no column of analysis, or no id that the score has.
    """
    table = annotations.rename(columns=lambda name: re.sub(r"\W+", "_", str(name).strip().lower()))
    table = table.loc[:, ~table.columns.duplicated()]
    name = line.score.name
    id_column = next((column for column in _ID_COLUMNS if column in table), None)
    if id_column is None:
        raise MusicRulesError(f"the annotations of {name} need a column id or score_id")
    table = table[table[id_column].notna()]
    source = _source_rows(line, table, id_column)
    if (source < 0).all():
        raise MusicRulesError(f"none of the annotations' note ids is in {name}")
    analysis = [c for c in table if c not in _ID_COLUMNS and not _NOT_ANALYSIS.fullmatch(c)]
    if not analysis:
        raise MusicRulesError(f"the annotations of {name} have no column of labels")
    columns: dict[str, np.ndarray] = {}
    for column in analysis:
        columns |= _spread(line, column, table[column], source)
    return columns


def _source_rows(line: Line, table: pd.DataFrame, id_column: str) -> np.ndarray:
    """For each note of the score, its row in the analysis, or -1."""
    notes = line.score.notes[["id", "pass"]].tolist()
    known = {note_id for note_id, _ in notes}
    passes = table["pass"].tolist() if "pass" in table else [None] * len(table)
    row_of: dict[tuple[str, str | None], int] = {}
    for row, (written, turn) in enumerate(zip(table[id_column].tolist(), passes, strict=True)):
        note_id = _text(written)
        if note_id not in known:
            note_id, _, turn = note_id.rpartition("-")
        row_of.setdefault((note_id, _text(turn)), row)
        row_of.setdefault((note_id, None), row)
    rows = [row_of.get((note, str(turn)), row_of.get((note, None), -1)) for note, turn in notes]
    return np.array(rows)


def _spread(line: Line, name: str, cells: pd.Series, source: np.ndarray) -> dict[str, np.ndarray]:
    # The last value stands for "no label".
    if cells.dtype.kind in "iuf":
        values = np.append(cells.to_numpy(float, na_value=np.nan), np.nan)
        given = ~np.isnan(values)
    else:
        texts = cells.to_numpy(object, na_value="").tolist()
        values = np.array([*(_text(cell) or "none" for cell in texts), "none"], object)
        given = values != "none"
    labelled = np.flatnonzero(given[source])
    if not len(labelled):
        return {}
    own = np.where(given[source[line.rows]], source[line.rows], -1)
    if np.mean(own >= 0) >= _NEARLY_ALL:
        return {f"{ANNOTATION_PREFIX}{name}": values[own]}
    ticks = line.score.notes["onset_tick"][labelled]
    latest = np.searchsorted(ticks, line.onset, "right") - 1
    last = np.where(own >= 0, own, np.append(source[labelled], -1)[latest])
    here = values[np.where(ticks[latest] == line.onset, last, -1)]
    return {
        f"{ANNOTATION_PREFIX}{name}": here,
        f"{ANNOTATION_PREFIX}next_{name}": following(here),
        f"{ANNOTATION_PREFIX}last_{name}": values[last],
    }


def _text(cell: object) -> str:
    """Spell a cell; a spreadsheet turns the id 12 into 12.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
