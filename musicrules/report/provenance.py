"""Where a report's findings came from: the method in words, the inputs and the data's credits."""

import hashlib
from pathlib import Path, PurePath

from musicrules import __version__
from musicrules.collection.downloads import public_corpora
from musicrules.errors import some
from musicrules.files.atomic import PathLike
from musicrules.learn.core import habits
from musicrules.report.subject import Sheet, Subject, several

_FILE_COLUMNS = {"Sources": "source_file", "Scores": "score_file"}
_CREDIT_COLUMNS = ("source", "collector", "transcriber", "terms", "licence", "license")
_MOST_CHECKED = 40  # files, spread over the table
_COMPARISON = (
    "Where the groups play the same works, each note was compared with the others' playing of it, "
    "and otherwise work with work. Each difference was compared with the largest that arise when "
    "chance deals the groups' names anew."
)
_LEARNERS = {
    "plcg": "PLCG (Widmer 2003)",
    "ripper": "RIPPER (Cohen 1995)",
    "cn2sd": "CN2-SD (Lavrač et al. 2004)",
    "exact": "an exhaustive search for subgroups",
    "subgenres": "clustering the tunes and describing each cluster",
}


def method(subject: Subject) -> str:
    """State the method in a paragraph for an article, from what the rule file records."""
    run, rules = subject.learned.run, subject.learned
    said = [f"The material is {subject.material}"]
    if subject.main.is_played:
        said.append(
            "Conditions are read from the scores, and the playing is measured against them."
        )
    if not run:
        return " ".join([*said, f"The rules were counted with musicrules {__version__}."])
    way = f", by {_LEARNERS[run.learner]}" if run.learner in _LEARNERS else ""
    elsewhere = run.rows and all(run.rows != len(sheet.frame) for sheet in subject.sheets)
    where = f", in another table of {run.rows} rows" if elsewhere else ""
    said.append(f"The rules were found with musicrules {run.version}{way}{where}.")
    if subject.is_comparison:
        return " ".join([*said, _COMPARISON, f"A finding is solid if {habits.VERDICTS['solid']}"])
    if rules.measures:
        said.append(
            "The amounts of each measurement's rules were fitted together by least squares, with "
            "95% intervals from leaving out each independent part of the material in turn."
        )
    if run.shuffles and any(rule.verdict for rule in rules):
        said.append(
            f"Each rule was compared with the best that a search finds in {run.shuffles} "
            f"rearrangements of the data by chance, and the search was repeated in up to "
            f"{run.folds} folds. A rule is called solid if it beats chance at the 5% level, comes "
            "back in at least half of the folds, and holds on what they left out."
        )
    else:
        said.append("They were given no verdict on whether chance could explain them.")
    return " ".join(said)


def credits_of(sheet: Sheet) -> list[str]:
    """Credit the public corpora whose checksums the files have, and what the table states."""
    sums: set[str | None] = set()
    for column in _FILE_COLUMNS.values():
        paths = _paths(sheet, column)
        sums.update(map(_checksum, paths[:: len(paths) // _MOST_CHECKED + 1]))
    lines = [
        f"{corpus.credit} (github.com/{corpus.repository}). {corpus.terms}."
        for corpus in public_corpora().values()
        if any(checksum in sums for *_, checksum in corpus.files)
    ]
    for name in _CREDIT_COLUMNS:
        if name in sheet.frame and (values := sheet.frame[name].dropna().unique().tolist()):
            lines.append(f"{name.capitalize()}: {some([*map(str, values)], 12)}.")
    return lines


def inputs(subject: Subject, rule_file: PathLike | None) -> list[tuple[str, str]]:
    """List the files by their role."""
    run = subject.learned.run
    found = [
        ("Table", f"{_described(s.file, 'a DataFrame')}, {several(len(s.frame), 'row')}")
        for s in subject.sheets
    ]
    found.append(("Rules", _described(rule_file, "a rule set in memory")))
    for role, column in _FILE_COLUMNS.items():
        if names := [PurePath(path).name for path in _paths(subject.main, column)]:
            found.append((role, some(list(dict.fromkeys(names)), 4)))
    if run and run.labels and isinstance(run.labels, dict):
        found.append(("Labels", ", ".join(f"{key}={value}" for key, value in run.labels.items())))
    if run and run.rows:
        found.append(("Learned", f"by musicrules {run.version}, from {run.rows} rows"))
    return found


def recipe(subject: Subject) -> str:
    """Spell the call that gives these rules, from the settings stored with them."""
    rules, labels, sheets = subject.learned, subject.labels, subject.sheets
    if not (run := rules.run):
        return ""
    names = [PurePath(sheet.file).name for sheet in sheets if sheet.file]
    argument = "table" if len(sheets) == 1 else "tables"
    if len(names) == len(sheets) and any(len(sheet.frame) == run.rows for sheet in sheets):
        argument = repr(names if len(names) > 1 else names[0])
    every_class = labels is not None and set(labels.dropna()) == set(rules.classes)
    return run.call(argument, () if every_class and run.target_column else rules.classes)


def _paths(sheet: Sheet, column: str) -> list[str]:
    return [*map(str, sheet.frame[column].dropna().unique())] if column in sheet.frame else []


def _checksum(given: PathLike) -> str | None:
    try:
        with Path(given).expanduser().open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # it has moved, or lies in an archive
        return None


def _described(given: PathLike | None, otherwise: str) -> str:
    """Name a file without its folders, which would tell a reader about the author's computer."""
    return otherwise if given is None else f"{PurePath(given).name} (SHA-256 {_checksum(given)})"
