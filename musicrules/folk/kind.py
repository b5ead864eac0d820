"""The features table as a kind of table."""

import numpy as np
import pandas as pd

from musicrules.folk.features.dependence import DEPENDENT
from musicrules.folk.features.jesser import INTERVAL_SHARES
from musicrules.folk.features.registry import FEATURES, MUSICAL_FEATURES
from musicrules.folk.motifs.lines import LINE_COLUMNS, LINES
from musicrules.folk.own_features import OWN_PREFIX
from musicrules.folk.plainness import LIMITS, PLAINNESS
from musicrules.tables.linking import first_alike, linked_groups
from musicrules.tables.schema import Column, TableKind

_PAPER_FEATURES = [column.name for column in FEATURES]
_PROVENANCE = {"source", "origin", "collector", "transcriber", "terms", "licence", "license", "url"}


def _further(values: pd.Series) -> Column | None:
    """Know a user's own feature, and take text on where a tune came from for metadata."""
    name, words = str(values.name), str(values.name).split("_")
    if name.startswith(OWN_PREFIX):
        meaning = f"the value for {' '.join(words[1:])}"
        return Column(
            name, "numeric" if values.dtype.kind in "iuf" else "nominal", "attribute", meaning
        )
    if _PROVENANCE.isdisjoint(words) or (values.dtype.kind in "iufb" and values.notna().any()):
        return None
    return Column(name, "text", "metadata", f"the tune's {' '.join(words)}")


def _variants(tunes: pd.DataFrame) -> pd.Series | None:
    """Key the tunes so that copies and close variants stay together; None if there are none.

    Without ``variant_group``, as in tables of release 0.1.0, the same shares of all intervals
    still tell a copy, in any key.
    """
    codes = [pd.factorize(tunes["variant_group"])[0]] if "variant_group" in tunes else []
    shares = tunes[tunes.columns.intersection(INTERVAL_SHARES)].select_dtypes("number")
    if len(shares.columns) == len(INTERVAL_SHARES):
        codes.append(pd.factorize(pd.util.hash_pandas_object(shares, index=False))[0])
    rows = np.arange(len(tunes))
    alike = np.array([first_alike(code) for code in codes], int).ravel()
    groups = linked_groups(len(tunes), np.resize(rows, len(alike)), alike)
    return None if (groups == rows).all() else pd.Series(groups, tunes.index)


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
        Column("variant_group", "text", "identifier", "a code that copies and variants share"),
        Column("source_file", "text", "identifier", "where the file is"),
        *LINE_COLUMNS,
        *FEATURES,
        *MUSICAL_FEATURES,
    ),
    further_column=_further,
    attribute_sets={"paper": _PAPER_FEATURES, "musical": [c.name for c in MUSICAL_FEATURES]},
    lines=LINES,
    plainness=PLAINNESS,
    limits=LIMITS,
    column_groups={"motifs": [line.column for line in LINES], **DEPENDENT},
    own_prefixes=(OWN_PREFIX,),
    hallmarks=_PAPER_FEATURES,
    resampling_units=_variants,
    cluster_within=("J_meter", "metre"),
    # One stray short note halves the basic unit and moves these from one extreme to the other, so
    # they show gaps between tunes that are alike.
    unfit_for_clustering=("J_doublelength", "J_triplelength", "J_quadruplelength"),
)
