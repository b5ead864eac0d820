"""The expression table as a kind of table."""

import pandas as pd

from musicrules.expression.classes import CLASSES, class_definition, class_rows
from musicrules.expression.registry import ANNOTATION_PREFIX, COLUMNS, PAPER_ATTRIBUTES, PARTITION
from musicrules.expression.settings import label_settings
from musicrules.expression.works import resampling_keys, timeline
from musicrules.tables.schema import Column, TableKind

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
    class_definition=class_definition,
    label_settings=label_settings,
    resampling_units=resampling_keys,
    timeline=timeline,
    partition=PARTITION,
)
