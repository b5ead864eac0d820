"""A score as a sequence of notes, so that one set of rules finds the melody in every format."""

import numpy as np

from musicrules.model.score import Mark, Score
from musicrules.model.sequence import KEY, METRE, SEQUENCE_NOTE, TEMPO, MidiSequence
from musicrules.model.tune import VELOCITY
from musicrules.model.unfolding import as_played
from musicrules.theory.metre import bar_ticks

_STAVES = 8  # each is a channel, below the drums'


def score_sequence(written: Score, repeats: bool) -> MidiSequence:
    """Give the notes as played. Grace notes have no length; a pickup's metre starts before 0."""
    score = as_played(written, repeats=repeats)
    source = score.notes[~score.has(Mark.CUE)]
    notes = np.empty(len(source), SEQUENCE_NOTE)
    notes["onset_tick"] = source["onset_tick"]
    notes["offset_tick"] = source["onset_tick"] + source["duration_tick"]
    notes["pitch"], notes["velocity"] = source["pitch"], VELOCITY
    notes["track"], notes["channel"] = source["part"] - 1, source["staff"].clip(0, _STAVES)
    return MidiSequence(
        score.name,
        score.ticks_per_quarter,
        notes[np.lexsort((notes["pitch"], notes["onset_tick"]))],
        tempos=_tempos(score),
        metres=_metres(score),
        keys=_keys(score),
        track_names=score.part_names,
        repairs=score.repairs,
    )


def _metres(score: Score) -> np.ndarray:
    """List each change of metre, and state it again where an irregular bar moves the bar lines."""
    metres: list[tuple[int, int, int]] = []
    bars = score.bars[["start_tick", "lead_tick", "beats", "beat_unit"]]
    for start, lead, beats, unit in bars.tolist():
        if not beats or not unit or (lead and metres):
            continue
        full = bar_ticks(beats, unit, score.ticks_per_quarter)
        if not metres or metres[-1][1:] != (beats, unit) or (start - metres[-1][0]) % full:
            metres.append((start - lead, beats, unit))
    return np.array(metres, METRE)


def _keys(score: Score) -> np.ndarray:
    """A MIDI key is major or minor; the other modes keep their signature and count as major."""
    keys: list[tuple[int, int, bool]] = []
    for start, fifths, mode in score.bars[["start_tick", "fifths", "mode"]].tolist():
        key = (fifths, mode in ("minor", "aeolian"))
        if mode is not None and abs(fifths) <= 7 and (not keys or keys[-1][1:] != key):
            keys.append((start, *key))
    return np.array(keys, KEY)


def _tempos(score: Score) -> np.ndarray:
    stated = score.markings[score.markings["quarters_per_minute"] > 0]
    stated = stated[np.argsort(stated["onset_tick"], kind="stable")]
    tempos = np.empty(len(stated), TEMPO)
    tempos["tick"] = stated["onset_tick"]
    tempos["sec_per_quarter"] = 60 / stated["quarters_per_minute"]
    return tempos
