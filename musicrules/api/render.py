"""Play a score by a rule set."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.errors import MusicRulesError
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.table import score_table
from musicrules.files.atomic import PathLike, check_output, write_bytes
from musicrules.formats.midi.writer import performance_bytes
from musicrules.formats.sources import read_score
from musicrules.formats.wav import wav_bytes
from musicrules.model.alignment import Alignment
from musicrules.model.performance import Performance
from musicrules.model.unfolding import as_played
from musicrules.rendering.payload import MEASUREMENTS
from musicrules.rendering.plan import plan_expression
from musicrules.rendering.player import TEMPO_RANGE, perform

SOUND_SUFFIXES = (".mid", ".midi", ".wav")


@dataclass(frozen=True, eq=False, repr=False)
class Rendering:
    """A rendered performance.

    Attributes
    ----------
    alignment
        The score as played, the performance, and which note is which.
    plan
        One row a melody note: its attributes, the deciding rules and their amounts.
    """

    alignment: Alignment
    plan: pd.DataFrame

    @property
    def performance(self) -> Performance:
        return self.alignment.performance

    def to_frame(self) -> pd.DataFrame:
        """Give one row a melody note: how it is played, and by which rules."""
        strikes = self.performance.notes[self.alignment.links["performance_row"][self.plan.index]]
        played = {name: strikes[name] for name in ("onset_sec", "offset_sec", "velocity")}
        notes = self.plan[["score_id", "pass", "bar", "pitch"]].assign(**played)
        amounts = ["stretch", "loudness", "articulation_ratio"]
        reasons = [f"{label}_rule" for label in MEASUREMENTS]
        return notes.join(self.plan[[*MEASUREMENTS, *amounts, *reasons]]).reset_index(drop=True)

    def save(self, path: PathLike) -> None:
        """Write MIDI or WAV, by the extension."""
        suffix = check_output(path, suffixes=SOUND_SUFFIXES).suffix.lower()
        write_bytes(path, (wav_bytes if suffix == ".wav" else performance_bytes)(self.performance))

    def __repr__(self) -> str:
        notes = self.performance.notes
        minutes, seconds = divmod(round(notes["offset_sec"].max()), 60)
        shaped = ", ".join(f"{label} {self.plan[label].count():,}" for label in MEASUREMENTS)
        return (
            f"{len(notes):,} notes in {minutes}:{seconds:02}. "
            f"Of {len(self.plan):,} melody notes the rules shape: {shaped}."
        )


def render(
    score: Any,
    rules: Any,
    output: PathLike | None = None,
    *,
    tempo: float | None = None,
    repeats: bool = True,
    marks: bool = True,
    melody_part: int | str | None = None,
    melody_staff: int | None = None,
    melody_voice: int | None = None,
    global_tempo: str | None = None,
) -> Rendering:
    """Play a score with the timing, dynamics and articulation that the rules predict.

    Parameters
    ----------
    score
        A path or a music21 stream.
    rules
        A rule file or a rule set, for any of the six expressive classes.
    output
        A ``.mid`` or ``.wav`` file to write.
    tempo
        Quarter notes a minute at the start. By default the score's metronome mark or tempo word.
    repeats
        Whether to play the repeats.
    marks
        Whether to follow written dynamics, accents, staccato dots and fermatas as well.
    melody_part, melody_staff, melody_voice, global_tempo
        As for :func:`musicrules.expression_table`.
    """
    low, high = TEMPO_RANGE
    if tempo is not None and not (isinstance(tempo, Real | np.number) and low <= tempo <= high):
        raise MusicRulesError(
            f"the tempo must be {low:g} to {high:g} quarters a minute, not {tempo}"
        )
    if output is not None:
        check_output(output, suffixes=SOUND_SUFFIXES, inputs=[score, rules])
    settings = ExpressionSettings(
        melody_part=melody_part,
        melody_staff=melody_staff,
        melody_voice=melody_voice,
        global_tempo=global_tempo,
    )
    rule_set = load_rules(rules)
    played = as_played(read_score(score), repeats=repeats)
    plan = plan_expression(score_table(played, settings), rule_set)
    rendering = Rendering(perform(played, plan, tempo=tempo, marks=marks), plan)
    if output is not None:
        rendering.save(output)
    return rendering
