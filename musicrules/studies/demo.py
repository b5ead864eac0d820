"""Both halves of musicrules at work, offline: on simulated pianists and on real folk tunes."""

import math
import shlex
import tempfile
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from musicrules.api.discover import discover
from musicrules.api.expression import expression_table
from musicrules.api.features import feature_table
from musicrules.api.rules import learn_rules, save_rules
from musicrules.api.subgroups import find_subgroups
from musicrules.api.tables import write_table
from musicrules.files.atomic import PathLike
from musicrules.files.folders import filling
from musicrules.learn.core.findings import Findings, statement
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.studies.bundled import (
    PLANTED_AMOUNTS,
    PLANTED_RULES,
    write_performances,
    write_tunes,
)

FOLK_FOLDER, PIANO_FOLDER = "demo-folk", "demo-piano"
_WIDTH = 79
_SAME_NOTES = 0.5  # of those that either rule covers
_NEXT_STEPS = """\
Next
====

Real pianists (downloads Roland Batik's Mozart sonatas):
    musicrules corpus fetch batik
    musicrules discover THE_FOLDER_IT_PRINTS -o findings.html

Your own tunes (MIDI, ABC, kern or MusicXML, one subfolder for each label):
    musicrules discover FOLDER -o findings.html"""


@dataclass(frozen=True, eq=False, repr=False)
class Demo:
    """What the demo found. Printing it gives the account.

    Attributes
    ----------
    notes, piano_findings, rules
        The melody notes of simulated performances, and what `discover` and PLCG learn from them.
    tunes, folk_findings, subgroups
        The features of real folk tunes, and what `discover` and CN2-SD learn from them.
    folder
        Where the files were kept, if anywhere.
    """

    notes: pd.DataFrame
    piano_findings: Findings
    rules: RuleSet
    tunes: pd.DataFrame
    folk_findings: Findings
    subgroups: RuleSet
    folder: Path | None = None

    def recovery(self) -> pd.DataFrame:
        """Set each planted amount beside the one that was found, with its interval."""
        rows = []
        for planted in PLANTED_AMOUNTS:
            found = self._counterpart(planted)
            figures = {"amount": found.amount, **found.figures} if found else {}
            amounts = (figures.get(f"amount{end}", math.nan) for end in ("", "_low", "_high"))
            rows.append((planted.measure, planted.amount, *amounts))
        return pd.DataFrame(rows, columns=["measure", "planted", "found", "low", "high"])

    def _counterpart(self, planted: Rule) -> Rule | None:
        """Find the rule that speaks of the same notes, in whatever words."""
        meant = planted.covers(self.notes)
        for rule in self.piano_findings:
            covered = rule.covers(self.notes)
            is_alike = (meant & covered).sum() >= _SAME_NOTES * (meant | covered).sum()
            if rule.measure == planted.measure and not rule.grading and is_alike:
                return rule
        return None

    def __repr__(self) -> str:
        return "\n\n".join([*self._piano_account(), *self._folk_account(), *self._ending()])

    def _piano_account(self) -> list[str]:
        scores, pianists = self.notes[["score_file", "performer"]].nunique()
        account = [
            _heading("1. How does a pianist shape a melody?"),
            _fill(
                f"These performances are SIMULATED. The computer played {scores} real scores as "
                f"{pianists} pianists, with {len(PLANTED_AMOUNTS)} planted habits, noise and "
                "missed notes. Each recording was aligned with its score, and musicrules discover "
                f"studied the {len(self.notes):,} melody notes without being told the habits:"
            ),
        ]
        counterparts = [*map(self._counterpart, PLANTED_AMOUNTS)]
        for planted, found in zip(PLANTED_AMOUNTS, counterparts, strict=True):
            said = " ".join(statement(found)) if found else "nothing"
            meant = f"{planted.sentence} {planted.extent}"
            account.append(f"{_fill(meant, '  planted: ')}\n{_fill(said, '  found:   ')}")
        if others := [rule for rule in self.piano_findings.ranked if rule not in counterparts]:
            account.append(
                _fill(
                    f"It also gave {len(others)} that were not planted, such as side effects of a "
                    "habit on the notes around it."
                )
            )
        return account

    def _folk_account(self) -> list[str]:
        firsts = self.folk_findings.top(len(self.folk_findings.classes)).statements
        return [
            _heading("2. What marks out a region's folk tunes?"),
            _fill(
                f"These {len(self.tunes)} tunes from music21's corpus are real, and labelled by "
                "their stated origin or their book. The first findings of musicrules discover:"
            ),
            *(f"{_fill(claim, '  ')}\n{_fill(support, '    ')}" for claim, support in firsts),
            _fill("Each region comes from one collection, so a rule may reflect its editor too."),
        ]

    def _ending(self) -> list[str]:
        if self.folder is None:
            keep = "To keep the demo's music, tables and rules: musicrules demo -o DIR"
            return [_NEXT_STEPS, keep]
        folk, piano = self.folder / FOLK_FOLDER, self.folder / PIANO_FOLDER
        score = next(iter(sorted((piano / "scores").glob("mozart*"))), "SCORE")
        see = ["discover", piano / "manifest.csv", "-o", "findings.html"]
        hear = ["render", score, "--rules", piano / "findings.json", "-o", "mozart.wav"]
        kept = f"The music, tables and rules are in {folk} and {piano}.\nTo see and hear them:"
        commands = (shlex.join(["musicrules", *map(str, words)]) for words in (see, hear))
        return [_NEXT_STEPS, "\n    ".join([kept, *commands])]


def _heading(text: str) -> str:
    return f"{text}\n{'=' * len(text)}"


def _fill(text: str, lead: str = "") -> str:
    hang = " " * len(lead)
    return textwrap.fill(
        text, _WIDTH, initial_indent=lead, subsequent_indent=hang, break_on_hyphens=False
    )


def demo(output: PathLike | None = None) -> Demo:
    """Recover planted habits from simulated piano performances, and mine real folk tunes.

    Everything comes from music21's bundled corpus; nothing is downloaded.

    Parameters
    ----------
    output
        A folder in which to keep the music, tables and rule files, as ``demo-folk`` and
        ``demo-piano``. Without it nothing is kept.
    """
    if output is None:
        with tempfile.TemporaryDirectory() as scratch:
            return replace(demo(scratch), folder=None)
    folder = Path(output).expanduser()
    folk, piano = folder / FOLK_FOLDER, folder / PIANO_FOLDER
    earlier = (piano / "rules.json").exists() and any(piano.glob("performances/*_simulated1.mid"))
    with filling(folk, "demo", from_release=earlier), filling(piano, "demo", from_release=earlier):
        # The corpora are too small to repay starting workers.
        notes = expression_table(write_performances(piano), jobs=1)
        write_table(notes, piano / "notes.csv")
        habits = discover(notes, piano / "findings.json")
        rules = learn_rules(notes, PLANTED_RULES.classes, trust=False)
        save_rules(rules, piano / "rules.json")
        tunes = feature_table(write_tunes(folk / "tunes"), jobs=1)
        write_table(tunes, folk / "features.csv")
        traits = discover(tunes, folk / "findings.json")
        subgroups = find_subgroups(tunes, max_rules=1, trust=False)
        save_rules(subgroups, folk / "subgroups.json")
    return Demo(notes, habits, rules, tunes, traits, subgroups, folder)
