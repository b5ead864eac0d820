"""The expression table as a kind of table."""

import pandas as pd

from musicrules.expression.classes import CLASSES, class_rows
from musicrules.expression.registry import ANNOTATION_PREFIX, COLUMNS, PAPER_ATTRIBUTES, PARTITION
from musicrules.expression.settings import label_settings
from musicrules.tables.schema import Column, TableKind

_OPENING_NOTES = 32
_BARS_A_BLOCK = 4
_OUR_ABBREVIATIONS = ("metr_", "int_", "dir_", "abstract_")


def _annotation(values: pd.Series) -> Column | None:
    name = str(values.name)
    if not name.startswith(ANNOTATION_PREFIX):
        return None
    subject = name.removeprefix(ANNOTATION_PREFIX)
    meanings = {"next_": "the next note's annotated {}", "last_": "the annotated {} in force"}
    meaning = meanings.get(subject[:5], "the note's annotated {}")
    subject = subject[5:] if subject[:5] in meanings else subject
    numeric = values.dtype.kind in "iuf"
    words = subject.replace("_", " ")
    return Column(name, "numeric" if numeric else "nominal", "attribute", meaning.format(words))


def _works(notes: pd.DataFrame) -> pd.Series | None:
    """Key the notes by their work, or within a single work by blocks of bars."""
    if "piece" not in notes:
        return None
    works = notes["piece"]
    if "pitch" in notes:  # performances of one score are one work, whatever their files' names
        pitches = notes["pitch"].groupby(works.array, dropna=False)
        works = works.map(pitches.agg(lambda line: str(line.tolist()[:_OPENING_NOTES])))
    if works.nunique(dropna=False) == 1 and "bar" in notes:
        return pd.Series(pd.factorize(notes["bar"], use_na_sentinel=False)[0] // _BARS_A_BLOCK)
    return works


def _is_hallmark(column: Column) -> bool:
    compound_measurement = column.role == "measurement" and "_" in column.name
    return compound_measurement or column.name.startswith(_OUR_ABBREVIATIONS)


NOTES = TableKind(
    name="notes",
    unit="note",
    columns=COLUMNS,
    further_column=_annotation,
    attribute_sets={"paper": [column.name for column in PAPER_ATTRIBUTES]},
    hallmarks=["label_settings", *(column.name for column in COLUMNS if _is_hallmark(column))],
    classes=CLASSES,
    class_rows=class_rows,
    label_settings=label_settings,
    resampling_units=_works,
    partition=PARTITION,
)
