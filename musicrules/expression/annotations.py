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

from musicrules.errors import MusicRulesError, some, warn
from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.tables import EMPTY_SIGNS
from musicrules.theory.line import Line, following

_ID_COLUMNS = ("score_id", "id", "note_id", "xml_id")
_ROW_NUMBERS = re.compile(r"column_1|unnamed(_.*)?|_1|index|")
# What a note list says of the note itself, or of the piece as a whole, is no analysis.
_OF_THE_NOTE = re.compile(r"(onset|offset|duration)(_.*)?|pitch|voice|staff|part")
_OF_THE_PLACE = re.compile(r"bar|measure|(xml_)?m[nc]|timesig|volta|globalkey|piece|file")
_NUMBER = re.compile(r"[-+\d.,/e ]+")
_NEARLY_ALL = 0.9

_Note = tuple[str, str]
"""A note's id and its pass, which is empty for every pass."""


def annotation_columns(line: Line, annotations: pd.DataFrame) -> dict[str, np.ndarray]:
    """Turn an analysis into attribute columns.

    The id is in a column ``id`` or ``score_id``. ``n3-2``, or ``n3`` with 2 in a column ``pass``,
    is the second time that ``n3`` comes round. A pass that has no row of its own takes the first
    row for that note. Several rows for one note are merged. Whatever is left out raises a warning.

    Raises
    ------
    MusicRulesError
        If there is no id column, no column of analysis, or no id that the score has.
    """
    table = annotations.set_axis(_column_names(annotations.columns.tolist()), axis=1)
    table = table.mask(table.isin(EMPTY_SIGNS))
    name = line.score.name
    id_column = next((column for column in _ID_COLUMNS if column in table), None)
    if id_column is None:
        raise MusicRulesError(f"the annotations of {name} need a column id or score_id")
    notes = _notes_named(line, table, id_column)
    group_of = {note: group for group, note in enumerate(dict.fromkeys(notes))}
    source = _source_rows(line, group_of)
    if (source < 0).all():
        raise MusicRulesError(f"none of the annotations' note ids is in {name}")
    groups = np.array([group_of[note] for note in notes])
    analysis = table[_analysis_columns(line, table, groups, source)]
    if analysis.columns.empty:
        raise MusicRulesError(f"the annotations of {name} have no column of labels")
    _report_unused(name, analysis, notes, groups, source)
    columns: dict[str, np.ndarray] = {}
    for column, cells in analysis.groupby(groups).first().items():
        columns |= _spread(line, str(column), cells, source)
    return columns


def _column_names(headers: list[object]) -> list[str]:
    names: list[str] = []
    for header in headers:
        name = re.sub(r"\W+", "_", str(header).strip().lower())
        while name in names:
            name += "_2"
        names.append(name)
    return names


def _notes_named(line: Line, table: pd.DataFrame, id_column: str) -> list[_Note]:
    known = set(line.score.notes["id"].tolist())
    passes = _texts(table["pass"]) if "pass" in table else [""] * len(table)
    notes = []
    for written, turn in zip(_texts(table[id_column]), passes, strict=True):
        note_id, _, suffix = written.rpartition("-")
        has_suffix = written not in known and note_id in known
        notes.append((note_id, suffix) if has_suffix else (written, turn))
    return notes


def _source_rows(line: Line, group_of: dict[_Note, int]) -> np.ndarray:
    """For each note of the score, its group of rows in the analysis, or -1."""
    first = {note_id: group for (note_id, _), group in reversed(group_of.items()) if note_id}
    first |= {note_id: group for (note_id, turn), group in group_of.items() if note_id and not turn}
    notes = line.score.notes[["id", "pass"]].tolist()
    return np.array([group_of.get((n, str(turn)), first.get(n, -1)) for n, turn in notes])


def _analysis_columns(
    line: Line, table: pd.DataFrame, groups: np.ndarray, source: np.ndarray
) -> list[str]:
    """Leave out what only numbers the rows or lists the note. ``part`` may well be the form's."""
    is_note_list = any(re.fullmatch(r"pitch|onset(_.*)?", column) for column in table)
    kept: list[str] = []
    listing: list[str] = []
    for column in table.columns.difference([*_ID_COLUMNS, "pass"], sort=False):
        cells = table[column]
        values = set(_texts(cells)) - {""}
        has_words = not all(map(_NUMBER.fullmatch, values))
        if _ROW_NUMBERS.fullmatch(column) and not has_words and cells.is_unique:
            continue
        if column in ("part", "staff", "voice") and not is_note_list:
            stated = np.array([*_texts(cells.groupby(groups).first()), ""])[source]
            lists = ((stated == "") | (stated == line.score.notes[column].astype(str))).all()
        else:
            is_analysis = has_words and len(values) > 1 and column != "pitch"
            lists = bool(_OF_THE_NOTE.fullmatch(column)) and not is_analysis
        (listing if lists or _OF_THE_PLACE.fullmatch(column) else kept).append(column)
    if listing:
        cause = "list the notes and are left out; rename one to keep it"
        warn(f"these columns of the annotations {cause}: {', '.join(listing)}")
    return kept


def _report_unused(
    name: str, analysis: pd.DataFrame, notes: list[_Note], groups: np.ndarray, source: np.ndarray
) -> None:
    def spelt(rows: np.ndarray) -> str:
        ids = ("-".join(filter(None, notes[row])) or "no id" for row in np.flatnonzero(rows))
        return some(list(dict.fromkeys(ids)))

    unused = analysis.notna().any(axis=1).to_numpy() & ~np.isin(groups, source)
    if unused.any():
        cause = "name no note of the piece as it was played"
        warn(f"rows of the annotations of {name} that {cause} ({unused.sum():,}): {spelt(unused)}")
    counts = analysis.groupby(groups).nunique()
    for column in analysis:
        if (twice := (counts[column].to_numpy()[groups] > 1) & ~unused).any():
            cause = f"give two values of {column} to {spelt(twice)}; the first is used"
            warn(f"the annotations of {name} {cause}")


def _spread(line: Line, name: str, cells: pd.Series, source: np.ndarray) -> dict[str, np.ndarray]:
    # The last value stands for "no label".
    if cells.dtype.kind in "iuf":
        values = np.append(cells.to_numpy(float, na_value=np.nan), np.nan)
        given = ~np.isnan(values)
    else:
        values = np.array([*(text or "none" for text in _texts(cells)), "none"], object)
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


def _texts(cells: pd.Series) -> list[str]:
    return ["" if pd.isna(cell) else _text(cell) for cell in cells.tolist()]


def _text(cell: object) -> str:
    """Spell a cell; a spreadsheet turns the id 12 into 12.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
