"""The steps from a MIDI sequence or a score to a tune."""

import numpy as np

from musicrules.folk.melody.barlines import find_lead
from musicrules.folk.melody.line import Repairs
from musicrules.folk.melody.notation import score_sequence
from musicrules.folk.melody.parts import melody_line, no_melody
from musicrules.model.score import Score
from musicrules.model.sequence import MidiSequence
from musicrules.model.tune import TUNE_NOTE, Tune


def extract_melody(
    music: MidiSequence | Score,
    *,
    track: int | str | None = None,
    quantize: bool = True,
    repeats: bool = True,
    file_tempo: bool = False,
) -> Tune:
    """Take the melody of a MIDI sequence or a score."""
    sequence, lead = score_sequence(music, repeats) if isinstance(music, Score) else (music, None)
    repairs = Repairs(sequence.repairs)
    line = melody_line(sequence, track, repairs)
    if len(line.onsets) < 3:
        raise no_melody(music.name, "it has fewer than three notes")
    quarter = sequence.ticks_per_quarter
    if lead is None:
        metre = sequence.metres[0].tolist()[1:] if len(sequence.metres) else (4, 4)
        lead = 0 if line.onsets[0] > 1 else find_lead(line, *metre, quarter)
    notes = np.empty(len(line.onsets), TUNE_NOTE)
    notes["onset_tick"], notes["duration_tick"] = line.onsets, line.releases - line.onsets
    notes["pitch"], notes["velocity"] = line.pitches, line.velocities
    tempos = sequence.tempos if file_tempo else sequence.tempos[:0]
    metadata = music.metadata if isinstance(music, Score) else {}
    return Tune(
        music.name,
        quarter,
        notes,
        sequence.metres,
        sequence.keys,
        tempos,
        lead,
        metadata,
        tuple(repairs),
    )
