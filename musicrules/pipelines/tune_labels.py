"""Finish a features table: the labels, the variants, the user's metadata, and ``H`` and ``L``."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa

from musicrules.batch.tabulation import Tables
from musicrules.collection.labels import Labels
from musicrules.collection.source import Source
from musicrules.folk.duplicates import Fingerprint, variant_groups
from musicrules.folk.features.registry import FEATURES, MUSICAL_FEATURES
from musicrules.kinds import with_metadata
from musicrules.tables.frames import to_arrow


def finish_features(
    labeller: Labels, sources: list[Source], discretize: bool, tables: Tables
) -> Iterable[pa.Table]:
    named = {source.file: source for source in sources}
    labelled = (_labelled(table, labeller, named) for table in _grouped(tables))
    return [_high_low(pa.concat_tables(labelled))] if discretize else labelled


def _grouped(tables: Tables) -> Iterator[pa.Table]:
    """Fill in ``variant_group``, which holds the tunes' fingerprints so far."""
    texts = (text for table in tables() for text in table["variant_group"].to_pylist())
    groups = iter(variant_groups([Fingerprint.from_text(text) for text in texts]))
    for table in tables():
        names = pa.array(islice(groups, len(table)), pa.string())
        yield table.set_column(table.column_names.index("variant_group"), "variant_group", names)


def _labelled(table: pa.Table, labeller: Labels, sources: dict[str, Source]) -> pa.Table:
    """Fill in ``label``, which holds the header field so far, and add the user's metadata."""
    tunes = [sources[file] for file in table["file"].to_pylist()]
    stated = table["label"].to_pylist()
    labels = [labeller.label(*pair) for pair in zip(tunes, stated, strict=True)]
    table = table.set_column(1, "label", pa.array(labels, pa.string()))
    first_feature = table.column_names.index(FEATURES[0].name)
    return with_metadata(table, labeller.metadata(tunes), first_feature)


def _high_low(table: pa.Table) -> pa.Table:
    # HighLow is these two functions as an estimator, at the price of loading scikit-learn.
    from musicrules.learn.core.high_low import apply_thresholds, fit_thresholds

    features = (*FEATURES, *MUSICAL_FEATURES)
    numeric = table.select([c.name for c in features if c.kind == "numeric"]).to_pandas()
    levels = to_arrow(apply_thresholds(numeric, fit_thresholds(numeric, ())))
    names = table.column_names
    return pa.table({name: (levels if name in numeric else table)[name] for name in names})
