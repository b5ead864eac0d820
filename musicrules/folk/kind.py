"""The features table as a kind of table."""

import pandas as pd

from musicrules.folk.features.registry import FEATURES
from musicrules.tables.schema import Column, TableKind

_PAPER_FEATURES = [column.name for column in FEATURES]
_PROVENANCE = {"source", "origin", "collector", "transcriber", "terms", "licence", "license", "url"}


def _provenance(values: pd.Series) -> Column | None:
    """Take text on where a tune came from for metadata, like its stated origin."""
    words = str(values.name).split("_")
    if _PROVENANCE.isdisjoint(words) or (values.dtype.kind in "iufb" and values.notna().any()):
        return None
    return Column(str(values.name), "text", "metadata", f"the tune's {' '.join(words)}")


TUNES = TableKind(
    name="tunes",
    unit="tune",
    columns=(
        Column("file", "text", "identifier", "the file, relative to the folder given"),
        Column("label", "nominal", "label", "the tune's class"),
        Column("title", "text", "metadata", "the tune's title"),
        Column("origin", "text", "metadata", "the tune's stated origin"),
        Column("type", "text", "metadata", "the tune's stated type"),
        Column("repairs", "text", "metadata", "what was done to the file's contents on reading"),
        Column("source_file", "text", "identifier", "the file's absolute path"),
        *FEATURES,
    ),
    further_column=_provenance,
    attribute_sets={"paper": _PAPER_FEATURES},
    hallmarks=_PAPER_FEATURES,
    cluster_within=("J_meter",),
    # One stray short note halves the basic unit and moves these from one extreme to the other, so
    # they show gaps between tunes that are alike.
    unfit_for_clustering=("J_doublelength", "J_triplelength", "J_quadruplelength"),
)
