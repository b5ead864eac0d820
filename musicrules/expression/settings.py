"""What the user can choose about the melody, the sections and the labels."""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from musicrules.errors import MusicRulesError

if TYPE_CHECKING:
    import pandas as pd

    from musicrules.expression.melody.corrections import Correction

_LABEL_LIMITS = {
    "timing_threshold": (0, 1),
    "running_tempo": (0, 10_000),
    "velocity_threshold": (0, 127),
    "staccato_below": (0, 10),
    "legato_above": (0, 10),
    "min_confidence": (0, 1),
}
_TEMPO_FROM_BAR = re.compile(r"(?:(\S+?)\s*[=:]\s*)?(slow|fast)")


@dataclass(frozen=True, kw_only=True)
class ExpressionSettings:
    """The settings of an expression table. The defaults are those of Widmer's section 2.2.

    Parameters
    ----------
    timing_threshold
        A note is a ritardando if its beat period is longer than the previous note's by more than
        this share, and an accelerando in the mirror case.
    running_tempo
        If not 0, a ritardando must also be slower, and an accelerando faster, than the tempo of
        this many notes before it.
    velocity_threshold
        A crescendo or diminuendo changes the MIDI velocity by more than this.
    staccato_below, legato_above
        Limits on the time that a key is held, as a share of the note's written length.
    min_confidence
        A less certain match gives no measurements.
    melody_part, melody_staff, melody_voice
        Where the melody is, counted from 1. A part can also be given by name.
    global_tempo
        ``"slow"`` or ``"fast"`` for the whole piece, or from bar numbers on: ``"1=slow,33=fast"``.
    corrected_melody
        The rows of a piece's ``melody_corrections``; a run fills it in.
    """

    timing_threshold: float = 0.02
    running_tempo: int = 0
    velocity_threshold: float = 0.0
    staccato_below: float = 0.8
    legato_above: float = 1.0
    min_confidence: float = 0.5
    melody_part: int | str | None = None
    melody_staff: int | None = None
    melody_voice: int | None = None
    global_tempo: str | None = None
    corrected_melody: "tuple[Correction, ...]" = ()

    def __post_init__(self) -> None:
        for name, (low, high) in _LABEL_LIMITS.items():
            value = getattr(self, name)
            if not low <= _number(value) <= high or isinstance(value, str):
                raise MusicRulesError(f"{name} must be a number from {low} to {high}, not {value}")
        if self.running_tempo % 1:
            raise MusicRulesError(f"running_tempo counts notes, so cannot be {self.running_tempo}")
        if self.staccato_below > self.legato_above:
            raise MusicRulesError("staccato_below must not be above legato_above")
        self.tempo_overrides()

    def tempo_overrides(self) -> dict[str, str]:
        """Map bar numbers to ``slow`` or ``fast``; the number ``""`` is the start of the piece."""
        overrides = {}
        for entry in re.split("[,;]", str(self.global_tempo)) if self.global_tempo else ():
            found = _TEMPO_FROM_BAR.fullmatch(entry.strip().lower())
            if not found:
                raise MusicRulesError(
                    "global_tempo must be slow, fast or a list such as 1=slow,33=fast, "
                    f"not {self.global_tempo!r}"
                )
            overrides[found[1] or ""] = found[2]
        return overrides

    def label_text(self) -> str:
        """Spell the settings that decide the labels, for a table's ``label_settings`` column."""
        return " ".join(f"{name}={getattr(self, name):.15g}" for name in _LABEL_LIMITS)


def label_settings(table: "pd.DataFrame") -> dict[str, float]:
    """Recover the label settings from an expression table; empty if it does not state them.

    Examples
    --------
    >>> import pandas as pd
    >>> text = ExpressionSettings(running_tempo=20).label_text()
    >>> label_settings(pd.DataFrame({"label_settings": [text]}))["running_tempo"]
    20
    """
    texts = list(table["label_settings"].dropna().unique()) if "label_settings" in table else []
    if len(texts) > 1:
        raise MusicRulesError(
            f"the table's rows were labelled with different settings: {texts[0]}; {texts[1]}"
        )
    settings: dict[str, float] = {}
    for entry in str(texts[0]).split() if texts else ():
        name, _, text = entry.partition("=")
        value = _number(text)
        if name not in _LABEL_LIMITS or not math.isfinite(value):
            raise MusicRulesError(f"the column label_settings has an unknown entry, {entry!r}")
        settings[name] = int(value) if name == "running_tempo" else value
    return settings


def _number(value: str | float) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
