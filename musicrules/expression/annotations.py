"""A user's own analysis, joined to the melody by note id or by bar and beat.

By id, an analysis has one row a note, as a note list exported from the score does. Its labels often
stand on just one note of a chord, so a label counts for every note that starts with that one. Each
column ``x`` gives three attributes: ``annotation_x`` (at this note), ``annotation_next_x`` (at the
next melody note) and ``annotation_last_x`` (the latest label, which for a chord or key is the one
in force). A column that labels nearly every note gives only the first.
"""

import re

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, some, warn
from musicrules.expression.bar_places import BAR_COLUMNS, PLACE_COLUMNS, Located, locate_rows
from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.tables import EMPTY_SIGNS
from musicrules.theory.line import Line

_ID_COLUMNS = ("score_id", "id", "note_id", "xml_id")
_ROW_NUMBERS = re.compile(r"column_1|unnamed(_.*)?|_1|index|")
# What a note list says of the note itself, or of the piece as a whole, is no analysis.
_OF_THE_NOTE = re.compile(r"(onset|offset|duration)(_.*)?|pitch|voice|staff|part")
_OF_THE_PLACE = re.compile(r"bar|measure|(xml_)?m[nc]|timesig|volta|globalkey|piece|file")
_NUMBER = re.compile(r"[-+\d.,/e ]+")
_NEARLY_ALL = 0.9
_OF_DCML_PLACE = re.compile(r"quarterbeats.*|duration_qb|timesig|staff|voice|globalkey.*")
_OF_DCML_CHORD = re.compile(
    r"alt_label|pedal|special|numeral|form|figbass|changes|relativeroot|chord_type"
    r"|(chord|added)_tones|root|bass_note"
)

_Note = tuple[str, str]
"""A note's id and its pass, which is empty for every pass."""


def annotation_columns(line: Line, annotations: pd.DataFrame) -> dict[str, np.ndarray]:
    """Turn an analysis into attribute columns.

    The id is in a column ``id`` or ``score_id``. ``n3-2``, or ``n3`` with 2 in a column ``pass``,
    is the second time that ``n3`` comes round. A pass that has no row of its own takes the first
    row for that note. Several rows for one note are merged. Whatever is left out raises a warning.
    Without ids the rows go by ``bar`` and ``beat``, or by DCML's columns.

    Raises
    ------
    MusicRulesError
        If there is no column of places, no column of analysis, or no place that the score has.
    """
    table = annotations.set_axis(_column_names(annotations.columns.tolist()), axis=1)
    table = table.mask(table.isin(EMPTY_SIGNS))
    name = line.score.name
    id_column = next((column for column in _ID_COLUMNS if column in table), None)
    has_bars = not set(BAR_COLUMNS).isdisjoint(table)
    # An id beside bars may only number the rows.
    if has_bars and not (id_column and _names_notes(line, table[id_column])):
        return _columns_by_place(line, table.drop(columns=id_column or []))
    if id_column is None:
        raise MusicRulesError(f"the annotations of {name} need a column id or score_id, or bar")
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


def _names_notes(line: Line, ids: pd.Series) -> bool:
    """Tell ids from a count of the rows, and from an empty column."""
    known, texts = set(line.score.notes["id"].tolist()), set(_texts(ids)) - {""}
    return not known.isdisjoint(texts) or not all(map(str.isdecimal, texts))


def _columns_by_place(line: Line, table: pd.DataFrame) -> dict[str, np.ndarray]:
    name, is_dcml = line.score.name, "mn" in table or "mc" in table
    cells = {column: _texts(table[column]) for column in PLACE_COLUMNS if column in table}
    located = locate_rows(line.score, cells)
    if not len(located.row):
        raise MusicRulesError(f"none of the annotations' bars and beats is in {name}")
    analysis = table[
        [
            column
            for column in table.columns.difference(PLACE_COLUMNS, sort=False)
            if not (is_dcml and _OF_DCML_PLACE.fullmatch(column))
            and not (_ROW_NUMBERS.fullmatch(column) and table[column].dtype.kind in "iuf")
        ]
    ]
    if analysis.columns.empty:
        raise MusicRulesError(f"the annotations of {name} have no column of labels")
    bars = cells[next(column for column in BAR_COLUMNS if column in cells)]
    _report_places(name, analysis, bars, located, is_dcml)
    ticks, groups = np.unique(located.tick, return_inverse=True)
    merged = analysis.iloc[located.row].groupby(groups).first()
    columns: dict[str, np.ndarray] = {}
    for column in merged:
        # DCML leaves a chord's figures empty where it has none, and the last chord's then end.
        is_part = is_dcml and "chord" in merged and _OF_DCML_CHORD.fullmatch(str(column))
        labels = merged[column]
        if is_dcml and column in ("figbass", "changes"):
            labels = pd.Series(_texts(labels), dtype=object)
        values, given = _values(labels)
        if given.any():
            rows = np.flatnonzero(given[:-1] | (merged["chord"].notna() if is_part else False))
            last = np.append(rows, -1)[np.searchsorted(ticks[rows], line.onset, "right") - 1]
            columns |= _three_columns(line, str(column), values, last, ticks[last] == line.onset)
    return columns


def _report_places(
    name: str, analysis: pd.DataFrame, bars: list[str], located: Located, is_dcml: bool
) -> None:
    def spelt(rows: np.ndarray) -> str:
        return some(list(dict.fromkeys(f"bar {bars[row] or 'unstated'}" for row in rows)))

    unused = np.setdiff1d(np.flatnonzero(analysis.notna().any(axis=1)), located.row)
    if len(unused):
        cause = "name no place in the piece as it was played"
        warn(f"rows of the annotations of {name} that {cause} ({len(unused):,}): {spelt(unused)}")
    if located.on_note.mean() < _NEARLY_ALL:
        advice = "this score's" if is_dcml else "numbered as the score is (see --bar-offset)"
        where = spelt(located.row[~located.on_note])
        warn(f"no note of {name} starts at the annotations in {where}; are they {advice}?")
    counts = analysis.iloc[located.row].groupby(located.tick).transform("nunique")
    for column in analysis:
        if (twice := counts[column].to_numpy() > 1).any():
            cause = f"give two values of {column} in {spelt(located.row[twice])}; the first is used"
            warn(f"the annotations of {name} {cause}")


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


def _values(cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Give the labels, with one more that stands for "no label", and mark those that are given."""
    if cells.dtype.kind in "iuf":
        values = np.append(cells.to_numpy(float, na_value=np.nan), np.nan)
        return values, ~np.isnan(values)
    values = np.array([*(text or "none" for text in _texts(cells)), "none"], object)
    return values, values != "none"


def _spread(line: Line, name: str, cells: pd.Series, source: np.ndarray) -> dict[str, np.ndarray]:
    values, given = _values(cells)
    labelled = np.flatnonzero(given[source])
    if not len(labelled):
        return {}
    starts_here = line.notes["onset_tick"] == line.onset  # a beat may fall within its note
    own = np.where(given[source[line.rows]] & starts_here, source[line.rows], -1)
    if np.mean(own >= 0) >= _NEARLY_ALL:
        return {f"{ANNOTATION_PREFIX}{name}": values[own]}
    ticks = line.score.notes["onset_tick"][labelled]
    latest = np.searchsorted(ticks, line.onset, "right") - 1
    last = np.where(own >= 0, own, np.append(source[labelled], -1)[latest])
    return _three_columns(line, name, values, last, ticks[latest] == line.onset)


def _three_columns(
    line: Line, name: str, values: np.ndarray, last: np.ndarray, is_here: np.ndarray
) -> dict[str, np.ndarray]:
    here = values[np.where(is_here, last, -1)]
    return {
        f"{ANNOTATION_PREFIX}{name}": here,
        f"{ANNOTATION_PREFIX}next_{name}": line.after(here),
        f"{ANNOTATION_PREFIX}last_{name}": values[last],
    }


def _texts(cells: pd.Series) -> list[str]:
    return ["" if pd.isna(cell) else _text(cell) for cell in cells.tolist()]


def _text(cell: object) -> str:
    """Spell a cell; a spreadsheet turns the id 12 into 12.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
