"""How well a melody is recovered from MIDI, and how the ABC reader compares with abc2midi.

Needs abc2midi on the path. With MUSICRULES_DATA it also reads the books and Nottingham files there.

    python benchmarks/melody_quality.py [--seed N] [--tunes N] [--odd] [--books]
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from music21.common import getCorpusFilePath

from musicrules.errors import MusicRulesError
from musicrules.folk.features.registry import FEATURES, compute_features
from musicrules.folk.melody import extract_melody
from musicrules.formats.abc.book import BookTune, split_book
from musicrules.formats.midi.reader import read_midi
from musicrules.model.tune import Tune

INTERVAL_AND_METRE = re.compile(
    r"J_(prime|[ad](?!otted|ouble)\w+)|F_i\..*|A_int.*|M_.*(Melodic|Motion).*|.*[Mm]eter.*"
    r"|M_RepeatedNotes|M_AmountOfArpeggiation|M_RelativeStrengthOfMostCommonIntervals"
)
CORPUS = Path(getCorpusFilePath())


def tunes_in(folder: Path) -> list[BookTune]:
    books = [folder] if folder.is_file() else sorted(folder.glob("*.abc"))
    return [tune for book in books for tune in split_book(book.read_bytes(), book.name)]


def through_abc2midi(tune: BookTune, *, plain: bool = False) -> Tune:
    """With ``plain``, abc2midi is given no ornaments or swing, so that only the reading differs."""
    lines = [re.sub("^I:(?=MIDI)", "%%", line) for _, line in tune.lines]
    lines = lines[next(at for at, line in enumerate(lines) if line.startswith("X:")) :]
    if plain:
        bare = re.compile(r'"[^"]*"|![^!|]*!|\{[^}]*\}|[~.HTRM]')
        lines = [line if re.match("[A-Za-z]:|%", line) else bare.sub("", line) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "tune.abc"), Path(folder, "tune.mid")
        source.write_text("\n".join(lines) + "\n", encoding="utf-8")
        subprocess.run(["abc2midi", source, "-o", target], capture_output=True, timeout=10)
        data = target.read_bytes() if target.exists() else b""
    midi = read_midi(data, tune.name)
    return extract_melody(midi, track=1, quantize=False) if plain else extract_melody(midi)


def recovery(tunes: list[BookTune]) -> None:
    pairs = []
    for tune in tunes:
        try:
            pairs.append((extract_melody(tune.read()), through_abc2midi(tune)))
        except MusicRulesError as error:
            print(error)
    written, played = (compute_features(side) for side in zip(*pairs, strict=True))
    same = {
        name: (written[name] == played[name])
        | ((written[name] != written[name]) & (played[name] != played[name]))
        for name in written
    }
    chosen = [feature.name for feature in FEATURES if INTERVAL_AND_METRE.fullmatch(feature.name)]
    print(f"{len(tunes)} tunes of O'Neill's, as ABC and through abc2midi:")
    for title, agree in (
        (f"the {len(chosen)} interval and metre features", [same[name] for name in chosen]),
        ("those and A_syncop", [same[name] for name in (*chosen, "A_syncop")]),
        ("all features", list(same.values())),
        ("the pickup", [[one.lead_tick == other.lead_tick for one, other in pairs]]),
    ):
        print(f"  {np.all(agree, axis=0).sum() / len(tunes):6.1%} agree on {title}")


def track_choice(folder: Path) -> None:
    """The melody is each file's first track; it is also tried as the last."""
    files, right = sorted(folder.glob("*.mid")), np.zeros(2, int)
    for file in files:
        sequence = read_midi(file.read_bytes(), file.name)
        melody = extract_melody(sequence, track=1).notes
        turned = sequence.notes.copy()
        turned["track"] = turned["track"].max() - turned["track"]
        for at, notes in enumerate((sequence.notes, turned)):
            picked = extract_melody(replace(sequence, notes=notes)).notes
            right[at] += np.array_equal(picked, melody)
    print(f"Nottingham: right track in {right[0]} of {len(files)}, and {right[1]} when reversed")


def reading(books: Path) -> None:
    tunes, read, same = tunes_in(books), 0, 0
    for tune in tunes:
        try:
            ours = extract_melody(tune.read(), track=1).notes["pitch"]
            read += 1
            same += np.array_equal(ours, through_abc2midi(tune, plain=True).notes["pitch"])
        except MusicRulesError as error:
            print(error)
    print(f"{books.name}: {len(tunes)} tunes, {read} read, {same} with abc2midi's pitches")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tunes", type=int, default=200)
    parser.add_argument("--odd", action="store_true", help="only tunes not used to set the rules")
    parser.add_argument("--books", action="store_true", help="also compare every book's notes")
    options = parser.parse_args()
    pool = tunes_in(CORPUS / "oneills1850")
    if options.odd:
        pool = [tune for tune in pool if int(tune.key.partition("-")[0]) % 2]
    recovery(random.Random(options.seed).sample(pool, min(options.tunes, len(pool))))
    books = sorted({book.parent for book in CORPUS.glob("*/*.abc")})
    if data := os.environ.get("MUSICRULES_DATA"):
        track_choice(Path(data, "folk/raw/nottingham"))
        books += sorted(Path(data, "folk/raw/abc_books").glob("*.abc"))
    for book in books if options.books else ():
        reading(book)


if __name__ == "__main__":
    main()
