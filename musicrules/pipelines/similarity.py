"""The tables of each tune's nearest, and of families of variants."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import cpu_count

from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import Inputs, as_list, find_sources
from musicrules.collection.labels import Labels
from musicrules.collection.source import Source
from musicrules.errors import BatchError, MusicRulesError
from musicrules.folk.similarity.lines import lines_of
from musicrules.folk.similarity.neighbours import nearest, nearest_to
from musicrules.folk.similarity.variants import variant_groups
from musicrules.pipelines.checking import Summary, summarise_tunes
from musicrules.tables.frames import TEXT

_MOST_ROWS = 20_000_000


def asked_tunes(to: Inputs, sources: Sequence[Source]) -> list[Source]:
    """Find the tunes meant by ``to``: by their names in the collection, or else anywhere."""
    named = {source.file: source for source in sources}
    placed = {_place(source): source for source in sources if source.path}
    asked: dict[str, Source] = {}
    for item in as_list(to):
        known = _called(item, sources) if isinstance(item, str) else []
        for source in known or find_sources(item):
            if (own := source if known else placed.get(_place(source))) is None:
                own = source
                while own.file in named:
                    own = replace(own, file=f"{own.file} (given)")
                named[own.file] = own
            asked[own.file] = own
    return list(asked.values())


def _called(name: str, sources: Sequence[Source]) -> list[Source]:
    """Find a tune by its name in tables or, unless that is a path, all the tunes of such a book."""
    name = unicodedata.normalize("NFC", name)
    if exact := [source for source in sources if source.file == name]:
        return exact
    if os.path.lexists(name):
        return []
    return [source for source in sources if source.tune and source.file.rpartition("#")[0] == name]


def _place(source: Source) -> tuple[str, str, str | None]:
    return source.path, source.member, source.tune.key if source.tune else None


def nearest_table(
    sources: Sequence[Source],
    asked: Sequence[Source] | None,
    top: int,
    labeller: Labels,
    track: int | str | None,
    runner: Runner,
) -> BatchResult[pd.DataFrame]:
    inside = {source.file for source in sources}
    outside = [source for source in asked or () if source.file not in inside]
    result = summarise_tunes(sources, labeller, track, runner, outside)
    tunes = result.rows
    among = np.flatnonzero([tune.file in inside for tune in tunes])
    wanted = inside if asked is None else {source.file for source in asked}
    rows = np.flatnonzero([tune.file in wanted for tune in tunes])
    if not len(rows) or not len(among):
        raise BatchError([f for f in result.failures if len(rows) or f.file in wanted])
    if len(tunes) == 1:
        raise MusicRulesError(f"only {tunes[0].file} was read, and it takes two tunes to compare")
    top = min(top, len(among), len(tunes) - 1)
    if top * len(rows) > _MOST_ROWS:
        raise MusicRulesError(f"that would be over {_MOST_ROWS:,} rows; ask for fewer with --top")
    lines, threads = lines_of([tune.fingerprint for tune in tunes]), runner.jobs or cpu_count()
    found = nearest_to(lines, rows, among, top, threads) if asked else nearest(lines, top, threads)
    first, second, names = np.repeat(rows, top), found.tunes.ravel(), _names(tunes)
    columns = {
        "file": names["file"].take(first),
        "other_file": names["file"].take(second),
        "rank": np.tile(np.arange(1, top + 1), len(rows)),
        "similarity": found.similarity.ravel(),
        "label": names["label"].take(first),
        "other_label": names["label"].take(second),
        "other_title": names["title"].take(second),
    }
    return result.with_rows(pd.DataFrame(columns)[first != second].reset_index(drop=True))


def family_table(
    sources: Sequence[Source],
    similarity: float,
    labeller: Labels,
    track: int | str | None,
    runner: Runner,
) -> BatchResult[pd.DataFrame]:
    result = summarise_tunes(sources, labeller, track, runner)
    prints = [tune.fingerprint for tune in result.rows]
    groups = pd.factorize(np.array(variant_groups(prints, similarity, runner.jobs or cpu_count())))
    sizes = np.bincount(groups[0])
    numbers = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    table = pd.DataFrame(_names(result.rows))
    table.insert(1, "family", numbers[groups[0]])
    table.insert(2, "family_size", sizes[groups[0]])
    return result.with_rows(table.sort_values("family", kind="stable", ignore_index=True))


def _names(tunes: Sequence[Summary]) -> dict[str, pd.api.extensions.ExtensionArray]:
    names = "file", "label", "title"
    return {name: pd.array([getattr(tune, name) for tune in tunes], TEXT) for name in names}
