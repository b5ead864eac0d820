"""A rendered performance, as a table, as MIDI and as sound."""

from dataclasses import dataclass, replace

import pandas as pd

from musicrules.expression.dimensions import SHAPINGS
from musicrules.expression.pedals import sound_offsets
from musicrules.files.atomic import PathLike, check_output, write_bytes
from musicrules.formats.midi.writer import performance_bytes
from musicrules.formats.wav import wav_bytes
from musicrules.model.alignment import Alignment
from musicrules.model.performance import Performance
from musicrules.rendering.interpretation import PHRASING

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
        amounts = [shaping.column for shaping in SHAPINGS.values()]
        reasons = [f"{label}_rule" for label in SHAPINGS]
        return notes.join(self.plan[[*SHAPINGS, *amounts, *reasons, *PHRASING]]).reset_index(
            drop=True
        )

    def save(self, path: PathLike) -> None:
        """Write MIDI or WAV, by the extension."""
        score = self.alignment.score.name
        suffix = check_output(path, suffixes=SOUND_SUFFIXES, inputs=[score]).suffix.lower()
        if suffix == ".wav":
            heard = self.performance.notes.copy()
            heard["offset_sec"] = sound_offsets(self.performance)
            write_bytes(path, wav_bytes(replace(self.performance, notes=heard)))
        else:
            write_bytes(path, performance_bytes(self.performance))

    def __repr__(self) -> str:
        notes = self.performance.notes
        minutes, seconds = divmod(round(notes["offset_sec"].max()), 60)
        counts = {label: self.plan[f"{label}_rule"].count() for label in (*SHAPINGS, "phrasing")}
        shaped = ", ".join(f"{label} {n:,}" for label, n in counts.items() if n) or "none"
        return (
            f"{len(notes):,} notes in {minutes}:{seconds:02}. "
            f"Of {len(self.plan):,} melody notes the rules shape: {shaped}."
        )
