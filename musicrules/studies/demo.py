"""Both halves of musicrules at work, offline: on real folk tunes and on simulated pianists."""

import shlex
import tempfile
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from musicrules.api.expression import expression_table
from musicrules.api.features import feature_table
from musicrules.api.rules import learn_rules, save_rules
from musicrules.api.subgroups import find_subgroups
from musicrules.api.tables import write_table
from musicrules.files.atomic import PathLike
from musicrules.files.folders import filling
from musicrules.folk.features.registry import FEATURES
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.studies.bundled import PLANTED_RULES, write_performances, write_tunes

FOLK_FOLDER, PIANO_FOLDER = "demo-folk", "demo-piano"
_WIDTH = 79
_PLANTED_IN_WORDS = {
    "ritardando": "lengthen the second of two equal notes before a longer one, if off the beat.",
    "crescendo": "stress a note that is reached by an upward leap.",
    "staccato": "shorten a note that is repeated.",
}
_NEXT_STEPS = """\
Next
====

Real pianists (downloads Roland Batik's Mozart sonatas):
    musicrules corpus fetch batik
    musicrules expression THE_FOLDER_IT_PRINTS -o notes.csv
    musicrules rules notes.csv -o rules.json

Your own tunes (MIDI, ABC, kern or MusicXML, one subfolder for each label):
    musicrules features FOLDER -o tunes.csv
    musicrules subgroups tunes.csv"""


@dataclass(frozen=True, eq=False, repr=False)
class Demo:
    """What the demo found. Printing it gives the account.

    Attributes
    ----------
    tunes, subgroups
        The features of real folk tunes, and the best rule for each origin.
    notes, rules
        The melody notes of simulated performances, and the rules that PLCG learned from them.
    folder
        Where the files were kept, if anywhere.
    """

    tunes: pd.DataFrame
    subgroups: RuleSet
    notes: pd.DataFrame
    rules: RuleSet
    folder: Path | None = None

    def recovery(self) -> pd.DataFrame:
        """Compare, for each class, the notes that the planted and the learned rules pick out."""
        rows = []
        for planted in PLANTED_RULES:
            meant = planted.covers(self.notes)
            picked = RuleSet(self.rules.for_class(planted.target)).covers(self.notes).any(axis=0)
            counts = (int(mask.sum()) for mask in (meant, meant & picked, picked & ~meant))
            rows.append((planted.target, *counts))
        return pd.DataFrame(rows, columns=["class", "planted", "found", "others"])

    def __repr__(self) -> str:
        return "\n\n".join([*self._folk_account(), *self._piano_account(), *self._ending()])

    def _folk_account(self) -> list[str]:
        return [
            _heading("1. What marks out a region's folk tunes?"),
            _fill(
                f"{len(self.tunes)} real tunes from music21's corpus, labelled by their stated "
                f"origin or their book, were each described by {len(FEATURES)} features. "
                "CN2-SD's best rule for each region:"
            ),
            *map(_subgroup_account, self.subgroups),
            _fill("Each region comes from one collection, so a rule may reflect its editor too."),
        ]

    def _piano_account(self) -> list[str]:
        scores, pianists = self.notes[["score_file", "performer"]].nunique()
        account = [
            _heading("2. How does a pianist shape a melody?"),
            _fill(
                f"These performances are SIMULATED. The computer played {scores} "
                f"real scores as {pianists} pianists, by {len(PLANTED_RULES)} "
                "planted rules, with noise and missed notes. Each recording was aligned with its "
                f"score, and PLCG learned from the {len(self.notes):,} melody notes without "
                "being told the rules:"
            ),
        ]
        for planted, row in zip(PLANTED_RULES, self.recovery().itertuples(), strict=True):
            learned = [rule.body for rule in self.rules.for_class(planted.target)] or ["nothing"]
            lines = [
                _fill(f"{planted.target.title()}: {_PLANTED_IN_WORDS[planted.target]}", "  "),
                _fill(planted.body, "    planted: "),
                *(_fill(body, "    learned: ") for body in learned),
                f"    That finds {row.found:,} of the {row.planted:,} planted notes, "
                f"and {row.others:,} others.",
            ]
            account.append("\n".join(lines))
        caveat = (
            "A learned rule may say the same in other words, or drop a condition to stay short."
        )
        return [*account, _fill(caveat)]

    def _ending(self) -> list[str]:
        if self.folder is None:
            keep = "To keep the demo's music, tables and rules: musicrules demo -o DIR"
            return [_NEXT_STEPS, keep]
        folk, piano = self.folder / FOLK_FOLDER, self.folder / PIANO_FOLDER
        score = next(iter(sorted((piano / "scores").glob("mozart*"))), "SCORE")
        rules = piano / "rules.json"
        hear = ["render", score, "--rules", rules, "-o", "mozart.wav"]
        see = ["report", rules, piano / "notes.csv", "-o", "rules.html"]
        kept = f"The music, tables and rules are in {folk} and {piano}.\nTo hear and see the rules:"
        commands = (shlex.join(["musicrules", *map(str, words)]) for words in (hear, see))
        return [_NEXT_STEPS, "\n    ".join([kept, *commands])]


def _heading(text: str) -> str:
    return f"{text}\n{'=' * len(text)}"


def _fill(text: str, lead: str = "") -> str:
    hang = " " * len(lead)
    return textwrap.fill(
        text, _WIDTH, initial_indent=lead, subsequent_indent=hang, break_on_hyphens=False
    )


def _subgroup_account(rule: Rule) -> str:
    assert rule.counts is not None
    figures = (
        f"True of {rule.coverage:.0%} of its tunes and {rule.counts.fp_rate:.0%} of the others."
    )
    return "\n".join([_fill(rule.sentence, "  "), f"    {rule.body}", f"    {figures}"])


def demo(output: PathLike | None = None) -> Demo:
    """Mine real folk tunes, and recover planted rules from simulated piano performances.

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
        tunes = feature_table(write_tunes(folk / "tunes"), jobs=1)
        subgroups = find_subgroups(tunes, max_rules=1, trust=False)
        write_table(tunes, folk / "features.csv")
        save_rules(subgroups, folk / "subgroups.json")
        notes = expression_table(write_performances(piano), jobs=1)
        rules = learn_rules(notes, PLANTED_RULES.classes, trust=False)
        write_table(notes, piano / "notes.csv")
        save_rules(rules, piano / "rules.json")
    return Demo(tunes, subgroups, notes, rules, folder)
