"""Play a score by a rule set."""

from numbers import Real

import numpy as np

from musicrules.api.rules import load_rules
from musicrules.collection.melody_files import read_corrections
from musicrules.collection.user_tables import TableLike
from musicrules.errors import MusicRulesError
from musicrules.expression.kind import NOTES
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.table import score_table
from musicrules.files.atomic import PathLike, check_output
from musicrules.formats.sources import MusicLike, read_score
from musicrules.learn.core.rules import RuleSet, findings_of
from musicrules.learn.problem.values import check_values
from musicrules.model.unfolding import as_played
from musicrules.rendering.plan import plan_expression
from musicrules.rendering.player import TEMPO_RANGE, perform
from musicrules.rendering.result import SOUND_SUFFIXES, Rendering
from musicrules.tables.schema import Table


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
    """Play a score with the timing, dynamics and articulation that the rules predict.

    Parameters
    ----------
    score
        A path or a music21 stream.
    rules
        A rule file or a rule set, for any of the expressive classes.
    output
        A ``.mid`` or ``.wav`` file to write.
    tempo
        Quarter notes a minute at the start. By default the score's metronome mark or tempo word.
    repeats
        Whether to play the repeats.
    marks
        Whether to follow written dynamics, accents, staccato dots and fermatas as well.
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
    played = as_played(read_score(score), repeats=repeats)
    melody = score_table(played, settings)
    check_values(rule_set, Table(melody, NOTES))
    plan = plan_expression(melody, rule_set)
    rendering = Rendering(perform(played, plan, tempo=tempo, marks=marks), plan)
    if output is not None:
        rendering.save(output)
    return rendering
