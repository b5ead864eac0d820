"""Play a score by a rule set."""

from numbers import Real

import numpy as np

from musicrules.api.rules import load_rules
from musicrules.collection.melody_files import read_corrections
from musicrules.collection.user_tables import TableLike
from musicrules.errors import MusicRulesError
from musicrules.expression.settings import ExpressionSettings
from musicrules.files.atomic import PathLike, check_output
from musicrules.formats.sources import MusicLike, read_score
from musicrules.learn.core.rules import RuleSet, findings_of
from musicrules.model.unfolding import as_played
from musicrules.rendering.interpretation import interpret
from musicrules.rendering.player import perform
from musicrules.rendering.result import SOUND_SUFFIXES, Rendering
from musicrules.rendering.selection import by_unit
from musicrules.rendering.tempi import TEMPO_RANGE


def render(
    score: MusicLike,
    rules: PathLike | RuleSet,
    output: PathLike | None = None,
    *,
    tempo: float | None = None,
    repeats: bool = True,
    marks: bool = True,
    all_rules: bool = False,
    melody_part: int | str | None = None,
    melody_staff: int | None = None,
    melody_voice: int | None = None,
    global_tempo: str | None = None,
    melody_corrections: TableLike | None = None,
) -> Rendering:
    """Play a score with the timing, dynamics, articulation and pedal that the rules predict.

    Parameters
    ----------
    score
        A path or a music21 stream.
    rules
        A rule file or a rule set, with amounts or for expressive classes. A warning names the rules
        that cannot be played.
    output
        A ``.mid`` or ``.wav`` file to write.
    tempo
        Quarter notes a minute at the start. By default the score's metronome mark or tempo word.
    repeats
        Whether to play the repeats.
    marks
        Whether to follow what is written as well: dynamics, hairpins, ritardandi, accents, dots,
        fermatas, pedal marks and ornaments.
    all_rules
        Whether to play the rules with the verdict ``chance`` too. A warning counts those left out.
    melody_part, melody_staff, melody_voice, global_tempo, melody_corrections
        As for :func:`musicrules.expression_table`.
    """
    low, high = TEMPO_RANGE
    if tempo is not None and not (isinstance(tempo, Real | np.number) and low <= tempo <= high):
        raise MusicRulesError(
            f"the tempo must be {low:g} to {high:g} quarters a minute, not {tempo}"
        )
    if output is not None:
        check_output(output, suffixes=SOUND_SUFFIXES, inputs=[score, rules, melody_corrections])
    settings = ExpressionSettings(
        melody_part=melody_part,
        melody_staff=melody_staff,
        melody_voice=melody_voice,
        global_tempo=global_tempo,
        corrected_melody=() if melody_corrections is None else read_corrections(melody_corrections),
    )
    rule_set = load_rules(rules) if all_rules else findings_of(load_rules(rules))
    own_rules = by_unit(rule_set)
    played = as_played(read_score(score), repeats=repeats)
    interpretation = interpret(played, own_rules, settings, marks=marks)
    rendering = Rendering(perform(interpretation, tempo), interpretation.plan)
    if output is not None:
        rendering.save(output)
    return rendering
