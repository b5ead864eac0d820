"""Finish a features table: the labels, the variants, the user's metadata, and ``H`` and ``L``."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pyarrow as pa

from musicrules.batch.tabulation import Tables
from musicrules.collection.labels import Labels
from musicrules.collection.source import Source
from musicrules.folk.features.registry import FEATURES, MUSICAL_FEATURES
from musicrules.folk.own_features import OWN_PREFIX
from musicrules.folk.similarity.fingerprint import Fingerprint
from musicrules.folk.similarity.variants import variant_groups
from musicrules.kinds import with_metadata
from musicrules.tables.frames import to_arrow


def finish_features(
    labeller: Labels, sources: list[Source], discretize: bool, tables: Tables
) -> Iterable[pa.Table]:
    named = {source.file: source for source in sources}
    columns = _labels_and_groups(labeller, named, tables)
    labelled = (_with_metadata(table, labeller, named) for table in _filled(tables, columns))
    return [_high_low(pa.concat_tables(labelled))] if discretize else labelled


def _labels_and_groups(
    labeller: Labels, named: dict[str, Source], tables: Tables
) -> dict[str, Sequence[str | None]]:
    stated: list[tuple[Source, str | None]] = []
    prints: list[Fingerprint] = []
    for table in tables():  # so far, with the header's field as the label, and with fingerprints
        files = map(named.__getitem__, table["file"].to_pylist())
        stated += zip(files, table["label"].to_pylist(), strict=True)
        prints += map(Fingerprint.from_text, table["variant_group"].to_pylist())
        del table
    pa.default_memory_pool().release_unused()  # grouping needs the most memory of the run
    return {"label": labeller.assign(stated), "variant_group": variant_groups(prints)}


def _filled(tables: Tables, columns: Mapping[str, Sequence[str | None]]) -> Iterator[pa.Table]:
    start = 0
    for table in tables():
        filled, rows = table, slice(start, start + len(table))
        for name, values in columns.items():
            place = table.column_names.index(name)
            filled = filled.set_column(place, name, pa.array(values[rows], pa.string()))
        start = rows.stop
        yield filled


def _with_metadata(table: pa.Table, labeller: Labels, sources: dict[str, Source]) -> pa.Table:
    tunes = [sources[file] for file in table["file"].to_pylist()]
    first_feature = table.column_names.index(FEATURES[0].name)
    metadata = {
        f"meta_{name}" if name.startswith(OWN_PREFIX) else name: values
        for name, values in labeller.metadata(tunes).items()
    }
    return with_metadata(table, metadata, first_feature)


def _high_low(table: pa.Table) -> pa.Table:
    # HighLow is these two functions as an estimator, at the price of loading scikit-learn.
    from musicrules.learn.data.high_low import apply_thresholds, fit_thresholds

    own = [c.name for c in table.schema if c.name.startswith(OWN_PREFIX) and c.type == pa.float64()]
    features = (*FEATURES, *MUSICAL_FEATURES)
    numeric = table.select([c.name for c in features if c.kind == "numeric"] + own).to_pandas()
    levels = to_arrow(apply_thresholds(numeric, fit_thresholds(numeric, ())))
    names = table.column_names
    return pa.table({name: (levels if name in numeric else table)[name] for name in names})
