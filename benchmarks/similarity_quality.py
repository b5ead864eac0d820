"""Score `similar` on Dutch tune families, and its index on music21's Essen and O'Neill books."""

import os
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from musicrules.batch.runner import Runner
from musicrules.collection.discovery import find_sources
from musicrules.collection.labels import Labels
from musicrules.folk.similarity import VARIANT_SIMILARITY
from musicrules.folk.similarity.lines import lines_of
from musicrules.folk.similarity.neighbours import nearest, nearest_to
from musicrules.folk.similarity.variants import variant_groups
from musicrules.pipelines.checking import Summary, summarise_tunes


def read(*paths: Path) -> list[Summary]:
    sources = find_sources(list(paths))
    return summarise_tunes(sources, Labels(sources), None, Runner()).rows


def score_families(tunes: list[Summary]) -> None:
    family = np.unique([tune.label or "" for tune in tunes], return_inverse=True)[1]
    stated = lines_of([tune.fingerprint for tune in tunes])
    unphrased = stated._replace(phrased=np.zeros(len(tunes), bool))
    parts = {"tuned on": family % 2 == 0, "held out": family % 2 == 1, "all": family >= 0}
    for phrases, lines in (("stated", stated), ("found", unphrased)):
        for name, part in parts.items():
            own = np.flatnonzero(part)
            same = family[nearest_to(lines, own, own, len(own) - 1).tunes] == family[own, None]
            precision = (same.cumsum(1) / np.arange(1, len(own)) * same).sum(1) / same.sum(1)
            print(f"{name}, {len(own)} tunes, phrases {phrases}: nearest", end=" ")
            print(f"{same[:, 0].mean():.3f}, mean average precision {precision.mean():.3f}")
    for least in (VARIANT_SIMILARITY, 0.55):
        groups = variant_groups([tune.fingerprint for tune in tunes], least)
        mixed = len(set(zip(groups, family, strict=True))) - len(set(groups))
        print(f"families at {least}: {len(set(groups))}, with {mixed} wrong joins")


def score_index(tunes: list[Summary]) -> None:
    prints = [tune.fingerprint for tune in tunes]
    lines, every = lines_of(prints), np.arange(len(tunes))
    sample = np.random.default_rng(2).choice(every, 300, replace=False)
    true = nearest_to(lines, sample, every, 10)
    started = time.process_time()
    found = (nearest(lines, 10).similarity[sample] >= true.similarity[:, -1:]).mean()
    print(f"{len(tunes)} tunes: {found:.3f} of the true ten nearest", end=" ")
    print(f"in {time.process_time() - started:.1f} CPU-seconds")
    groups = np.array(variant_groups(prints))
    joined = (groups[true.tunes] == groups[sample, None])[true.similarity >= VARIANT_SIMILARITY]
    print(f"{joined.sum()} of {len(joined)} pairs of variants share a family")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folk = Path(os.environ["MUSICRULES_DATA"]) / "folk"
    music21 = find_spec("music21")
    assert music21
    books = Path(str(music21.origin)).parent / "corpus"
    score_families(read(folk / "families"))
    score_index(read(folk / "europa"))
    score_index(read(books / "essenFolksong", books / "oneills1850"))
