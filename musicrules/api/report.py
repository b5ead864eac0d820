"""Write a rule set and its evidence as one HTML file."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesError, MusicRulesWarning, require_whole
from musicrules.files.atomic import PathLike, check_output, write_text
from musicrules.files.gate import one_run
from musicrules.learn.core.rules import RuleSet
from musicrules.report.examples import Examples
from musicrules.report.originals import Originals, with_music
from musicrules.report.page import report_html, source_notices
from musicrules.report.subject import Sheet, Subject
from musicrules.tables.motifs import with_motifs


def write_report(
    rules: PathLike | RuleSet,
    table: PathLike | pd.DataFrame | Sequence[PathLike | pd.DataFrame],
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
    """Write the findings with their evidence, and with passages to see and hear, as one HTML file.

    Passages come from the files that the table names. If those have moved, a warning and the
    report say so, and the rest is written.

    Parameters
    ----------
    table
        The table that the rules were learned from, or another one to try them on. For rules on
        several units, such as notes and beats, a list with a table of each.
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
    tables = list(table) if isinstance(table, list | tuple) else [table]
    if not tables:
        raise MusicRulesError("a report needs a table")
    with one_run():
        path = check_output(output, suffixes=(".html", ".htm"), inputs=[rules, *tables])
        rule_set = load_rules(rules)
        sheets = [_sheet(each, rule_set, kind, music) for each in tables]
        subject = Subject(
            rule_set,
            sheets,
            title,
            all_rules=all_rules,
            target=target,
            counter_examples=counter_examples,
        )
        originals = Originals(track)
        finders = {
            sheet: Examples(sheet, subject.labels if sheet is subject.main else None, originals)
            for sheet in sheets
            if examples and sheet.kind.columns
        }
        rule_file = None if isinstance(rules, RuleSet) else rules
        write_text(path, report_html(subject, finders, examples, rule_file))
    for notice in dict.fromkeys(n for finder in finders.values() for n in source_notices(finder)):
        warnings.warn(notice, MusicRulesWarning, stacklevel=2)
    return path


def _sheet(
    table: PathLike | pd.DataFrame, rules: RuleSet, kind: str | None, music: PathLike | None
) -> Sheet:
    frame, known = open_table(table, kind or rules.settings.get("kind"))
    frame = with_motifs(frame.reset_index(drop=True), rules.attributes)
    file = None if isinstance(table, pd.DataFrame) else table
    return Sheet(with_music(frame, music) if known.columns else frame, known, file)
