"""Expression tables as kinds of table."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from musicrules.expression.classes import class_definition, class_rows
from musicrules.expression.dimension import Dimension
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.plainness import FAMILIAR, NOTATION, PLAINNESS
from musicrules.expression.registry import (
    ANNOTATION_PREFIX,
    COLUMNS,
    GAP_ATTRIBUTES,
    PAPER_ATTRIBUTES,
    PARTITION,
)
from musicrules.expression.settings import label_settings
from musicrules.tables.schema import Column, TableKind

if TYPE_CHECKING:
    import pandas as pd  # a worker that makes rows never loads it

_OUR_COINAGES = (
    *("metr_", "int_", "dir_", "abstract_", "texture_role", "hand_stretch", "end_quarter"),
    *("beat_role", "motion_change", "slurred_share", "next_cadence", "peak_place"),
)
_EVERYDAY = ("duration_sec", "offset_sec", "tempo_bpm")  # any table about music may have these


def _annotation(values: "pd.Series") -> Column | None:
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
    compound_measurement &= column.name not in _EVERYDAY
    return compound_measurement or column.name.startswith(_OUR_COINAGES)


def _resampling_keys(notes: "pd.DataFrame") -> "pd.Series | None":
    from musicrules.expression.works import resampling_keys

    return resampling_keys(notes)


def _timeline(notes: "pd.DataFrame") -> "pd.DataFrame | None":
    from musicrules.expression.works import timeline

    return timeline(notes)


def expression_kind(
    name: str,
    unit: str,
    columns: tuple[Column, ...],
    dimensions: Iterable[Dimension[Any]],
    attribute_sets: dict[str, list[str]] | None = None,
) -> TableKind:
    homes = {each: dimension for dimension in dimensions for each in dimension.sides}
    classes = {each: home.name for each, home in homes.items() if home.sides[each]}
    return TableKind(
        name=name,
        unit=unit,
        columns=columns,
        further_column=_annotation,
        attribute_sets=attribute_sets or {},
        hallmarks=["label_settings", *(column.name for column in columns if _is_hallmark(column))],
        classes=classes,
        further_classes=[name for name in classes if not homes[name].is_usual],
        class_rows=partial(class_rows, homes=homes),
        class_definition=partial(class_definition, homes=homes, unit=unit),
        label_settings=label_settings,
        resampling_units=_resampling_keys,
        timeline=_timeline,
        placing=GAP_ATTRIBUTES,
        partition=PARTITION,
        plainness=PLAINNESS,
        familiar=FAMILIAR,
        notation=NOTATION,
    )


NOTES = expression_kind(
    "notes", "note", COLUMNS, DIMENSIONS, {"paper": [column.name for column in PAPER_ATTRIBUTES]}
)
"""The melody's table."""
