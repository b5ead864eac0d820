"""How grace notes, trills, turns and mordents are played."""

import numpy as np

from musicrules.expression.playing import TOGETHER_SEC, Playing
from musicrules.expression.units.clock import Clock
from musicrules.expression.units.voices import Voices
from musicrules.model.alignment import Link
from musicrules.model.score import Mark
from musicrules.theory.groups import group_means
from musicrules.theory.line import staff_numbers

_AUXILIARY = 2  # semitones from the written note
_EARLY_SEC = 0.25  # an ornament may begin so long before its matched strike
_TRILL_STRIKES = 4  # fewer are a mordent, which has no steady rate
_LONGEST_LEAD_SEC = 2.0  # grace notes that take longer are a cadenza


class PlayedOrnaments:
    """One value for each note of the score; NaN for one that is no ornament.

    Attributes
    ----------
    grace_sec
        The time from a grace note to its main note.
    grace_rate
        On the first of two or more grace notes: their number a second.
    strikes, trill_rate
        The strikes of a trill, turn or mordent, and their number a second.
    lead_sec
        How long before the other staff's notes at that moment the ornament begins. Of several
        grace notes, the first has it.
    """

    def __init__(self, voices: Voices, playing: Playing, clock: Clock) -> None:
        self._voices, self._playing = voices, playing
        onset_sec = playing.onset_sec
        to_main = np.append(onset_sec, np.nan)[voices.main_note] - onset_sec
        self.grace_sec = np.where(to_main > 0, to_main, np.nan)
        graces = np.flatnonzero(voices.main_note >= 0)
        _, first, size = np.unique(voices.main_note[graces], return_index=True, return_counts=True)
        first = graces[first]
        self.grace_rate, self.strikes, self.trill_rate, begun = np.full((4, len(voices)), np.nan)
        is_run = (size > 1) & (self.grace_sec[first] >= size * TOGETHER_SEC)  # else a chord
        self.grace_rate[first] = np.where(is_run, size / self.grace_sec[first], np.nan)
        begun[first] = np.where(self.grace_sec[first] > 0, onset_sec[first], np.nan)
        for note, seconds in self._trills(clock).items():
            self.strikes[note], begun[note] = len(seconds), seconds[0]
            if len(seconds) >= _TRILL_STRIKES and seconds[-1] > seconds[0]:
                self.trill_rate[note] = (len(seconds) - 1) / (seconds[-1] - seconds[0])
        begun[voices.main_note[graces]] = np.nan  # a trill after grace notes began with them
        lead = self._other_staff_sec() - begun
        self.lead_sec = np.where(np.abs(lead) > _LONGEST_LEAD_SEC, np.nan, lead)

    def _trills(self, clock: Clock) -> dict[int, np.ndarray]:
        """Find each one's strikes. Many match files list them merely as extra notes."""
        voices, alignment = self._voices, self._playing.alignment
        onset_sec, played, links = (
            self._playing.onset_sec,
            alignment.performance.notes,
            alignment.links,
        )
        extra = links[np.isin(links["kind"], (Link.INSERTION, Link.ORNAMENT))]
        extra = extra[np.argsort(extra["performance_row"])]
        seconds, pitch = (played[name][extra["performance_row"]] for name in ("onset_sec", "pitch"))
        is_trilled = voices.has(Mark.TRILL | Mark.TURN | Mark.MORDENT) & ~voices.is_grace
        end_sec = clock.at(voices.onset + voices.duration)
        is_free, found = np.ones(len(extra), bool), {}
        for note in np.flatnonzero(is_trilled & (end_sec > onset_sec)).tolist():
            near = slice(*np.searchsorted(seconds, [onset_sec[note] - _EARLY_SEC, end_sec[note]]))
            owner = extra["score_row"][near]
            fits = is_free[near] & (np.abs(pitch[near] - voices.pitch[note]) <= _AUXILIARY)
            own = (owner == note) | (fits & (owner < 0))
            if own.any():
                is_free[near] &= ~own
                found[note] = np.sort(np.append(seconds[near][own], onset_sec[note]))
        return found

    def _other_staff_sec(self) -> np.ndarray:
        """The mean onset of the plain notes that other staves have at each note's moment."""
        voices, strikes = self._voices, self._playing.strikes
        is_plain = strikes.counted & ~voices.has(Mark.ORNAMENT)
        staff = staff_numbers(voices.score.notes)
        found = np.full(len(voices), np.nan)
        for own in (staff == number for number in np.unique(staff)):
            others = np.where(is_plain & ~own, self._playing.onset_sec, np.nan)
            found[own] = group_means(strikes.moment, others)[strikes.moment[own]]
        return found
