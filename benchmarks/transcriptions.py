"""Measure how well MIDI transcribed from audio is told from recordings of keys.

Usage: python benchmarks/transcriptions.py   (with MUSICRULES_DATA set)

Every recording is also turned into what four kinds of transcriber would write: notes that last
while the pedal is down, with errors in their times; with or without the pedal itself; and heard to
their end, or for a second at most.
"""

import os
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from musicrules.collection.gathering import gather_performances
from musicrules.expression.pedals import next_strikes, sound_offsets
from musicrules.expression.transcription import TELLING, sounds_transcribed, transcription_signs
from musicrules.model.alignment import Alignment
from musicrules.pipelines.aligning import align_files

CORPORA = ("batik", "vienna4x22", "asap", "asap-more")
ONSET_ERROR_SEC, OFFSET_ERROR_SEC = 0.008, 0.03


def as_heard(keys: Alignment, has_pedal: bool, longest_sec: float) -> Alignment:
    played, random = keys.performance, np.random.default_rng(0)
    notes = played.notes.copy()
    faded = np.maximum(notes["offset_sec"], notes["onset_sec"] + longest_sec)
    ends = np.minimum(sound_offsets(played), faded)
    is_cut = ends >= next_strikes(notes)
    notes["onset_sec"] += random.normal(0, ONSET_ERROR_SEC, len(notes))
    ends = np.where(is_cut, np.inf, ends + random.normal(0, OFFSET_ERROR_SEC, len(notes)))
    ends = np.minimum(ends, next_strikes(notes))
    notes["offset_sec"] = np.maximum(ends, notes["onset_sec"] + 0.01)
    heard = replace(played, notes=notes, pedals=played.pedals if has_pedal else played.pedals[:0])
    return replace(keys, performance=heard)


def main() -> None:
    data = Path(os.environ["MUSICRULES_DATA"])
    pieces = gather_performances([data / name for name in CORPORA], realign=False).pieces
    real = [align_files(piece, False, {}).alignment for piece in pieces]
    signs = pd.DataFrame(map(transcription_signs, real))
    print(pd.DataFrame({"highest in recordings": signs.max(), "telling": TELLING}).round(3))
    print(f"Taken for transcriptions: {sum(map(sounds_transcribed, real))} of {len(real)}")
    prolonged = [sound_offsets(a.performance) - a.performance.notes["offset_sec"] for a in real]
    is_pedalled = np.array([np.mean(seconds > 0.1) > 0.2 for seconds in prolonged])
    for has_pedal, longest_sec in product((True, False), (np.inf, 1.0)):
        found = np.array([sounds_transcribed(as_heard(a, has_pedal, longest_sec)) for a in real])
        print(
            f"Pedal stated: {has_pedal}, heard for {longest_sec} s: {found.sum()} recognised, and "
            f"{found[is_pedalled].sum()} of the {is_pedalled.sum()} with much pedal"
        )


if __name__ == "__main__":
    main()
