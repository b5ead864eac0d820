"""Write a rule set and its evidence as one HTML file."""

import warnings
from pathlib import Path

import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesWarning, require_whole
from musicrules.files.atomic import PathLike, check_output, write_text
from musicrules.files.gate import one_run
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.scoring import rule_targets
from musicrules.report.examples import Examples
from musicrules.report.originals import with_music
from musicrules.report.page import report_html, source_notices
from musicrules.report.subject import Subject
from musicrules.tables.motifs import with_motifs


def write_report(
    rules: PathLike | RuleSet,
    table: PathLike | pd.DataFrame,
    output: PathLike,
    *,
    title: str | None = None,
    examples: int = 2,
    all_rules: bool = False,
    target: str | None = None,
    kind: str | None = None,
    counter_examples: str | None = None,
    track: int | str | None = None,
    music: PathLike | None = None,
) -> Path:
    """Write each rule with its figures, and with passages to see and hear, as one HTML file.

    Passages come from the files that the table names. If those have moved, a warning and the
    report say so, and the rest is written.

    Parameters
    ----------
    table
        The table that the rules were learned from, or another one to try them on.
    output
        An ``.html`` file.
    examples
        The hits to engrave for each rule, and as many misses; 0 to 20.
    all_rules
        Include the rules with the verdict ``chance``.
    target, kind, counter_examples
        As for `evaluate`.
    track
        For MIDI tunes, the melody's track, if the table's ``repairs`` do not name it.
    music
        The folder or zip archive that holds the music, if the table no longer finds it.

    Returns
    -------
    Path
        The file written.
    """
    require_whole("examples", examples, 0, 20)
    with one_run():
        path = check_output(output, suffixes=(".html", ".htm"), inputs=[rules, table])
        rule_set = load_rules(rules)
        opened = open_table(table, kind or rule_set.settings.get("kind"))
        subject = Subject(
            rule_set,
            opened._replace(frame=with_motifs(opened.frame, rule_set.attributes)),
            rule_targets(rule_set, opened, target, counter_examples),
            title,
            all_rules=all_rules,
            counter_examples=counter_examples,
            rule_file=None if isinstance(rules, RuleSet) else rules,
            table_file=None if isinstance(table, pd.DataFrame) else table,
        )
        has_music = examples and opened.kind.columns
        finder = (
            Examples(with_music(subject.frame, music), subject.labels, track) if has_music else None
        )
        write_text(path, report_html(subject, finder, examples))
    for notice in source_notices(finder) if finder else ():
        warnings.warn(notice, MusicRulesWarning, stacklevel=2)
    return path
