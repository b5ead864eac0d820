"""Two corpora that need no download: real folk tunes, and simulated piano performances.

Both are drawn from the files that music21 installs, by the recipe in ``corpora/bundled.toml``.
"""

import tomllib
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.api.tables import write_table
from musicrules.collection.downloads import CORPORA_FOLDER
from musicrules.errors import MusicRulesError
from musicrules.expression.dimensions import DIMENSION_OF
from musicrules.expression.kind import NOTES
from musicrules.expression.settings import ExpressionSettings
from musicrules.files.atomic import PathLike, write_bytes, write_text
from musicrules.formats.abc.book import BookTune, split_book
from musicrules.formats.midi.writer import performance_bytes
from musicrules.formats.sources import read_bytes, read_score
from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.rules import Rule, RuleSet, findings_of
from musicrules.learn.data.conditions import Condition
from musicrules.model.unfolding import as_played
from musicrules.rendering.interpretation import Interpretation, interpret
from musicrules.rendering.player import perform
from musicrules.rendering.selection import by_unit
from musicrules.studies.widmer.published import TL2

_LEAP_UP = (Condition("abstract_int_prev", "=", "leap"), Condition("dir_prev", "=", "up"))
_REPEATED = (Condition("dir_next", "=", "same"),)
_HABITS = (
    ("ritardando", TL2.conditions, 1.15),
    ("crescendo", _LEAP_UP, 8.0),
    ("staccato", _REPEATED, -0.4),
)

PLANTED_AMOUNTS = RuleSet(
    [
        Rule(DIMENSION_OF[name].measurement, conditions, amount=amount, kind=NOTES.name)
        for name, conditions, amount in _HABITS
    ],
    measures=[
        Measure(own.measurement, NOTES.name, own.neutral, own.scale)
        for own in (DIMENSION_OF[name] for name, _, _ in _HABITS)
    ],
)
"""What the simulated pianists do, and by how much."""

PLANTED_RULES = RuleSet([Rule(name, conditions) for name, conditions, _ in _HABITS])
"""The same habits as class rules."""

_TEMPO_RANGE = (80, 112)
_TIMING_NOISE = 0.04
_VELOCITY_NOISE = 3.0
_ARTICULATION_NOISE = 0.06
_MISSED_SHARE = 0.01


def _recipe() -> dict[str, Any]:
    return tomllib.loads((CORPORA_FOLDER / "bundled.toml").read_text("utf-8"))


def _music21_files(pattern: str) -> list[Path]:
    """Find files in music21's corpus without the second that it takes to import."""
    package = find_spec("music21")
    folder = Path(package.origin if package and package.origin else "music21").with_name("corpus")
    if found := sorted(folder.glob(pattern)):
        return found
    raise MusicRulesError(f"music21's corpus lacks {pattern}; install music21 with its corpus")


def write_tunes(folder: PathLike, tunes_per_label: int = 120) -> Path:
    """Write real folk tunes as ABC files, one subfolder for each origin, and give the folder.

    ``musicrules.feature_table`` takes the folder as it is.
    """
    target = Path(folder).expanduser()
    for label, source in _recipe()["tunes"].items():
        tunes = [
            (book.stem, tune)
            for book in _music21_files(source["books"])
            for tune in split_book(read_bytes(book), book.name)
            if source.get("origin", "") in _stated_origin(tune)
        ]
        steps = np.linspace(0, len(tunes) - 1, min(tunes_per_label, len(tunes))).astype(int)
        for book_name, tune in (tunes[step] for step in steps):
            text = "".join(f"{line}\n" for _, line in tune.lines)
            write_text(target / label / f"{book_name}_{tune.key}.abc", text)
    return target


def _stated_origin(tune: BookTune) -> str:
    return " ".join(line for _, line in tune.lines if line.startswith("O:"))


def write_performances(
    folder: PathLike, pianists: int = 3, *, rules: RuleSet = PLANTED_AMOUNTS, seed: int = 0
) -> Path:
    """Write piano scores and *simulated* recordings of them, and give the manifest's path.

    Each pianist plays by ``rules``, at a tempo of their own, with noise in timing, loudness and
    articulation, and misses a few notes. ``musicrules.expression_table`` takes the manifest.
    """
    target, random = Path(folder).expanduser(), np.random.default_rng(seed)
    habits, rows = by_unit(findings_of(load_rules(rules))), []
    for name, source in _recipe()["scores"].items():
        score_file = f"scores/{name}.mxl"
        write_bytes(target / score_file, read_bytes(_music21_files(source)[0]))
        score = as_played(read_score(target / score_file))
        exact = interpret(score, habits, ExpressionSettings(), marks=False)
        for pianist in range(1, pianists + 1):
            recording = f"performances/{name}_simulated{pianist}.mid"
            write_bytes(target / recording, _simulate(exact, random))
            rows.append((score_file, recording, f"simulated pianist {pianist}"))
    manifest = target / "manifest.csv"
    write_table(pd.DataFrame(rows, columns=["score", "performance", "performer"]), manifest)
    return manifest


def _simulate(exact: Interpretation, random: np.random.Generator) -> bytes:
    plan, size = exact.plan, len(exact.plan)
    noisy = plan.assign(
        stretch=plan["stretch"] * random.lognormal(0, _TIMING_NOISE, size),
        loudness=plan["loudness"] + random.normal(0, _VELOCITY_NOISE, size),
        articulation_ratio=plan["articulation_ratio"] + random.normal(0, _ARTICULATION_NOISE, size),
    )
    played = perform(replace(exact, plan=noisy), random.uniform(*_TEMPO_RANGE)).performance
    kept = played.notes[random.random(len(played.notes)) >= _MISSED_SHARE]
    return performance_bytes(replace(played, notes=kept))
