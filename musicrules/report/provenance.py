"""Where a report's findings came from: the method in words, the inputs and the data's credits.

A public corpus is known by its checksums. Other credits are the sources, encoders and rights that
up to 40 of the files state.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path, PurePath
from textwrap import shorten

from musicrules import __version__
from musicrules.collection.asap import asap_names
from musicrules.collection.downloads import public_corpora
from musicrules.collection.source import Source
from musicrules.errors import some
from musicrules.files.atomic import PathLike
from musicrules.folk.kind import TUNES
from musicrules.learn.core import habits
from musicrules.report.originals import header_of
from musicrules.report.subject import Sheet, Subject

_FILE_COLUMNS = {"Sources": "source_file", "Scores": "score_file"}
_CREDIT_COLUMNS = ("source", "collector", "transcriber", "terms", "licence", "license")
_HEADER_CREDITS = {"source": "Taken from", "editor": "Encoded by", "rights": "Rights:"}
_ON_SOURCES = re.compile(r"(?i)(sources?|licen[cs]e|copying|citation|readme)(\.(md|txt|cff))?")
_MOST_CREDITS, _LONGEST_CREDIT = 6, 200
_MOST_CHECKED = 40  # files, spread over the table
_COMPARISON = (
    "Where the groups play the same pieces, each note was compared with the others' playing of it, "
    "and otherwise piece with piece. Each difference was compared with the largest that arise when "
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
    elif subject.main.kind.name == TUNES.name and subject.learned.attributes:
        said.append(_on_tunes(subject))
    if not run:
        return " ".join([*said, f"The rules were counted with musicrules {__version__}."])
    way = f", by {_LEARNERS[run.learner]}" if run.learner in _LEARNERS else ""
    elsewhere = run.rows and all(run.rows != len(sheet.frame) for sheet in subject.sheets)
    where = f", in another table of {run.rows} rows" if elsewhere else ""
    said.append(f"The rules were found with musicrules {run.version}{way}{where}.")
    if subject.is_comparison:
        return " ".join([*said, _COMPARISON, f"A finding is solid if {habits.VERDICTS['solid']}"])
    if rules.measures:
        is_by_piece = "piece" in subject.main.groupings
        part = "piece" if is_by_piece else "independent part of the material"
        said.append(
            "The amounts of each measurement's rules were fitted together by least squares, with "
            f"95% intervals from leaving out each {part} in turn."
        )
    if run.shuffles and any(rule.verdict for rule in rules):
        said.append(
            f"Each rule was compared with the best that a search finds in {run.shuffles} "
            f"rearrangements of the data by chance, and the search was repeated in up to "
            f"{run.folds} folds, each without a part of the material. A rule is called solid if it "
            "beats chance at the 5% level, comes back in at least half of the folds, and holds on "
            "what they left out."
        )
    else:
        said.append("They were given no verdict on whether chance could explain them.")
    return " ".join(said)


def _on_tunes(subject: Subject) -> str:
    paper = subject.main.kind.attribute_sets.get("paper", ())
    if any(name in paper for name in subject.learned.attributes):
        return "Each melody was described by global features, as in Taminau et al. (2009)."
    return (
        "Each melody was described by its features and motifs, with pitch counted from the final "
        "and time in beats."
    )


def credits_of(sheet: Sheet) -> list[str]:
    """Credit the public corpora whose checksums the files have, or else whom the files name.

    What the table states is added.
    """
    paths = [_paths(sheet, column) for column in _FILE_COLUMNS.values()]
    checked = [path for own in paths for path in own[:: len(own) // _MOST_CHECKED + 1]]
    sums = set(map(_checksum, checked))
    corpora = public_corpora()
    known = [name for name, own in corpora.items() if any(c in sums for *_, c in own.files)]
    known += ["asap"] * _has_asap_layout(sheet)  # only a part of it can be fetched
    lines = [
        f"{corpus.credit} (github.com/{corpus.repository}). {corpus.terms}."
        for corpus in map(corpora.__getitem__, dict.fromkeys(known))
    ]
    if not lines and (stated := _stated_credits([*map(header_of, checked)])):
        lines.append(stated)
    for name in _CREDIT_COLUMNS:
        if name in sheet.frame and (values := sheet.frame[name].dropna().unique().tolist()):
            lines.append(f"{name.capitalize()}: {some([*map(str, values)], 12)}.")
    return lines


def _has_asap_layout(sheet: Sheet) -> bool:
    files = [paths[0] for column in _FILE_COLUMNS.values() if (paths := _paths(sheet, column))]
    if len(files) < 2:
        return False
    names = asap_names(*(Source(path, path) for path in files))
    return bool(names and names.composer and names.performer and "xml_score" in files[1])


def _stated_credits(headers: list[dict[str, str]]) -> str:
    said = []
    for field, opening in _HEADER_CREDITS.items():
        if values := [*dict.fromkeys(own[field].rstrip(".") for own in headers if field in own)]:
            named = "; ".join(shorten(value, _LONGEST_CREDIT) for value in values[:_MOST_CREDITS])
            said.append(f"{opening} {named}{'; and others' * (len(values) > _MOST_CREDITS)}.")
    return " ".join(said)


def notes_on_sources(sheet: Sheet) -> list[str]:
    """Name the files such as LICENSE that lie in the music's folder or, if it has none, above."""
    paths = [*filter(os.path.isabs, _paths(sheet, "source_file"))]
    with suppress(OSError, ValueError):
        top = Path(os.path.commonpath([Path(path).parent for path in paths]))
        for folder in (top, top.parent):
            if names := sorted(f.name for f in folder.iterdir() if _ON_SOURCES.fullmatch(f.name)):
                return names
    return []


def inputs(subject: Subject, rule_file: PathLike | None) -> list[tuple[str, str]]:
    """List the files by their role."""
    run = subject.learned.run
    found = [("Table", f"{_described(s.file)}, {s.size}") for s in subject.sheets if s.file]
    found += [("Rules", _described(rule_file))] if rule_file else []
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


def _described(given: PathLike) -> str:
    """Name a file without its folders, which would tell a reader about the author's computer."""
    return f"{PurePath(given).name} (SHA-256 {_checksum(given)})"
