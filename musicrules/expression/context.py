"""The melody with the analyses of its score that attributes draw on, each made once."""

from functools import cached_property

import numpy as np

from musicrules.expression.markings import Dynamics, read_dynamics, slurred_to_next
from musicrules.theory.harmony import Harmony, analyse_harmony
from musicrules.theory.keys import home_keys
from musicrules.theory.line import Line, count_between
from musicrules.theory.phrases import Phrases, find_phrases
from musicrules.theory.sections import WrittenSections, unplayed_sections, written_sections
from musicrules.theory.timeline import span_at


class Context(Line):
    """A melody in its score. It knows no performance."""

    @cached_property
    def global_tempo(self) -> np.ndarray:
        """As written. A performance's table has that of the sections as they were played."""
        sections = unplayed_sections(self.score, self.sections)
        return sections.tempo[span_at(sections.start_tick, self.onset)]

    @cached_property
    def home_key(self) -> np.ndarray:
        return home_keys(self.score)[self.bar]

    @cached_property
    def sections(self) -> WrittenSections:
        return written_sections(self.score)

    @cached_property
    def slurred(self) -> np.ndarray:
        """Whether a slur joins the note to the next."""
        return slurred_to_next(self)

    @cached_property
    def dynamics(self) -> Dynamics:
        return read_dynamics(self)

    @cached_property
    def graces(self) -> np.ndarray:
        """The number of grace notes that lead to the note, in its staff."""
        graces = self.score.notes[self.score.notes["duration_tick"] == 0]
        note = np.searchsorted(self.onset, graces["onset_tick"]).clip(max=len(self) - 1)
        own = graces[["part", "staff"]] == self.notes[["part", "staff"]][note]
        own &= graces["onset_tick"] <= self.onset[note]
        return np.bincount(note[own], minlength=len(self))

    @cached_property
    def struck_with(self) -> np.ndarray:
        """The number of other notes that start with the note."""
        return count_between(self.others["onset_tick"], self.onset, self.onset + 1)

    @cached_property
    def harmony(self) -> Harmony:
        return analyse_harmony(self.score)

    @cached_property
    def chords(self) -> Harmony:
        """The harmony at each melody note."""
        frame = span_at(self.harmony.start_tick, self.onset)
        return Harmony(*(values[frame] for values in self.harmony))

    @cached_property
    def phrases(self) -> Phrases:
        return find_phrases(self, self.harmony)
