"""Many performances of one score, made from a real one and as unlike as those of two pianists.

Each take has its own rubato, loudness, slips and pedalling. Where the score has repeats, each takes
its own choice of them; where it has none, every fifth take breaks off early.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from musicrules.formats.match.join import join_score
from musicrules.formats.match.writer import match_text
from musicrules.formats.midi.writer import performance_bytes
from musicrules.formats.sources import read_music, read_score
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.unfolding import pass_numbers, unfold

FORMS = ("match", "match+score", "midi+score")
"""The folders that `write_romantic` fills."""
_WORKS = {
    "ballade": "Chopin/Ballades/1",
    "barcarolle": "Chopin/Barcarolle",
    "campanella": "Liszt/Gran_Etudes_de_Paganini/2_La_campanella",
    "impromptu": "Schubert/Impromptu_op.90_D.899/4",
    "kreisleriana": "Schumann/Kreisleriana/3",
    "tempest": "Beethoven/Piano_Sonatas/17-1",
}
_SLIPS = 0.02  # of the notes are left out, and as many are wrong


def write_romantic(data: Path, folder: Path, count: int) -> int:
    """Write so many takes of each of six long works of ASAP, and count their written notes."""
    works = {name: data / "asap-more" / work for name, work in _WORKS.items()}
    return sum(_write_takes(work, folder, name, count) for name, work in works.items())


def _write_takes(work: Path, folder: Path, name: str, count: int) -> int:
    score, notes = work / "xml_score.musicxml", 0
    played = join_score(read_music(min(work.glob("*.match"))), read_score(score))
    for form in FORMS:
        (folder / form / "files").mkdir(parents=True, exist_ok=True)
        if form.endswith("score"):
            shutil.copy(score, folder / form / "files" / f"{name}{score.suffix}")
    for number in range(count):
        take, stem = _take(played, number), f"{name}_p{number:03}"
        text = match_text(take).replace(score.name, f"{name}{score.suffix}")
        for form in FORMS[:2]:
            (folder / form / "files" / f"{stem}.match").write_text(text, "utf-8")
        (folder / FORMS[2] / "files" / f"{stem}.mid").write_bytes(
            performance_bytes(take.performance)
        )
        notes += len(take.score.notes)
    return notes


def _take(played: Alignment, number: int) -> Alignment:
    random = np.random.default_rng(number)
    taken = _bars_taken(np.array(played.score.route), number, random)
    matches = played.matches[np.argsort(played.matches["performance_row"])]
    written = played.score.notes[matches["score_row"]]
    notes, pedals = played.performance.notes[matches["performance_row"]], played.performance.pedals
    kept = taken[written["bar"]]
    pace = np.exp(np.convolve(random.normal(0, 0.03, len(notes) + 40), np.ones(40), "same"))
    seconds = notes["onset_sec"].copy()
    clock = 1 + np.cumsum(np.diff(seconds, prepend=seconds[0]) * pace[: len(notes)] * kept)
    pedals = pedals.copy()
    pedals["time_sec"] = np.interp(pedals["time_sec"], seconds, clock)
    held = (notes["offset_sec"] - seconds) * random.lognormal(0, 0.1, len(notes))
    notes["onset_sec"] = (960 * (clock + random.normal(0, 0.006, len(notes)))).round() / 960
    notes["offset_sec"] = notes["onset_sec"] + held.clip(0.01)
    notes["velocity"] = random.normal(notes["velocity"], 4).round().clip(1, 127)
    is_wrong = random.random(len(notes)) < _SLIPS
    notes["pitch"] += is_wrong
    rows = np.flatnonzero(kept & (random.random(len(notes)) > _SLIPS))
    rows = rows[np.lexsort((notes["pitch"][rows], notes["onset_sec"][rows]))]

    score = unfold(played.score.written, np.array(played.score.route)[taken])
    places = zip((np.cumsum(taken) - 1)[written["bar"][rows]], written["id"][rows], strict=True)
    strikes = {place: row for row, place in enumerate(places) if not is_wrong[rows[row]]}
    partners = [strikes.get(place, -1) for place in score.notes[["bar", "id"]].tolist()]
    links = [(Link.MATCH if p >= 0 else Link.DELETION, row, p, 1) for row, p in enumerate(partners)]
    links += [(Link.INSERTION, -1, row, 1) for row in np.setdiff1d(range(len(rows)), partners)]
    performance = replace(played.performance, notes=notes[rows], pedals=pedals)
    return Alignment(score, performance, np.array(links, LINK))


def _bars_taken(route: np.ndarray, number: int, random: np.random.Generator) -> np.ndarray:
    """Leave out some repeats, each from a bar's first time to its second."""
    taken = np.ones(len(route), bool)
    turns = np.flatnonzero((np.diff(route) < 0) & (pass_numbers(route.tolist())[1:] == 2)) + 1
    for turn in turns[random.random(len(turns)) < 0.5]:
        taken[np.argmax(route == route[turn]) : turn] = False
    if not len(turns) and number % 5 == 4:
        taken[int(random.uniform(0.8, 0.95) * len(route)) :] = False
    return taken
