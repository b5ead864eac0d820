"""The rows that findings cover, packed so that the page can list, filter and save them."""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.learn.data.conditions import as_text
from musicrules.learn.data.dataset import holds_numbers
from musicrules.report.findings import Finding
from musicrules.report.subject import Sheet, Subject
from musicrules.theory.spelling import name_pitch

MAX_BYTES = 2_500_000
_MOST_ROWS = 200_000
_PLACES = ("name", "performer", "bar", "beat_in_bar", "beat", "pass", "note")
_KEYS = ("pitch", "piece", "score_id")
_NAMES = ("title", "file")
_DECIMALS = 3


class Lists(NamedTuple):
    """The packed rows, and their share of all."""

    packed: str
    share: float


def pack(data: object) -> str:
    """Give gzipped JSON in Base64, as the page's scripts read it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 3, mtime=0)).decode()


def pack_lists(subject: Subject, findings: Sequence[Finding]) -> Lists:
    """Pack all covered rows or, if they are too many, a random share of them."""
    share = min(1, _MOST_ROWS / sum(len(sheet.frame) for sheet in subject.sheets))
    while True:
        packed = pack([_sheet(subject, sheet, findings, share) for sheet in subject.sheets])
        if len(packed) <= MAX_BYTES:
            return Lists(packed, share)
        share *= 0.9 * MAX_BYTES / len(packed)


def _sheet(
    subject: Subject, sheet: Sheet, findings: Sequence[Finding], share: float
) -> dict[str, Any]:
    """A finding's ``marks`` have a sign a row: for, against, neither, or a space if not covered."""
    own = [finding for finding in findings if finding.sheet is sheet]
    if not own:
        return {"findings": {}}
    drawn = np.random.default_rng(0).random(len(sheet.frame)) < share
    rows = np.flatnonzero(drawn & np.logical_or.reduce([finding.covered for finding in own]))
    added, listed = _added(subject, sheet, rows), {}
    for finding in own:
        signs, sides = np.frombuffer(b" -0+", np.uint8), np.sign(finding.evidence.agreement[rows])
        marks = signs[finding.covered[rows] * (2 + sides.astype(int))]
        names = _names(subject, finding, sheet)
        added |= {
            n: sheet.frame[n].iloc[rows] for n in names if n in sheet.frame and n not in added
        }
        names = [name for name in names if name in added and added[name].count()]
        listed[finding.anchor] = {"names": names, "marks": marks.tobytes().decode()}
    used = dict.fromkeys(name for each in listed.values() for name in each["names"])
    return {"findings": listed, "columns": {name: _column(added[name]) for name in used}}


def _added(subject: Subject, sheet: Sheet, rows: np.ndarray) -> dict[str, pd.Series]:
    """Give the columns that a reader wants and the table lacks, or has in another form."""
    added = {} if sheet.kind.columns else {"row": pd.Series(rows + 1)}
    if subject.labels is not None and sheet is subject.main:
        added[str(subject.labels.name)] = subject.labels.iloc[rows]
    if sheet.is_played:
        works, names = sheet.named_works
        added["name"] = pd.Series(np.array([*(n.short for n in names), None], object)[works[rows]])
        if "pitch" in sheet.frame and holds_numbers(pitches := sheet.frame["pitch"].iloc[rows]):
            added["note"] = pitches.map({key: _key_name(key) for key in range(128)})
    elif "file" in sheet.frame:
        titles, files = (pd.Series(own).iloc[rows] for own in sheet.tune_names)
        added |= {"title": titles, "file": files} if sheet.kind.columns else {"file": files}
    return added


def _key_name(key: int) -> str:
    """A table has no spelling, so a black key has both its names."""
    names = dict.fromkeys(name_pitch(key, alter) for alter in (1, -1))
    natural = [name_pitch(key, 0)] if not name_pitch(key, 0)[1] else names
    return "/".join(f"{letter}{('', '♯', '♭')[alter]}{octave}" for letter, alter, octave in natural)


def _names(subject: Subject, finding: Finding, sheet: Sheet) -> list[str]:
    rule = finding.rule
    if sheet.is_played:
        shown = [d.measurement for d in EVERY_DIMENSION if rule.target.lower() in d.sides]
        names: list[str | None] = [*_PLACES, rule.per, rule.measure, *shown, *_KEYS]
    else:
        label = [] if subject.labels is None else [str(subject.labels.name)]
        names = [*(_NAMES if sheet.kind.columns else ["row"]), *label, *rule.term.attributes]
    return list(dict.fromkeys(filter(None, [*names, rule.per, rule.measure])))


def _column(values: pd.Series) -> dict[str, list[Any]]:
    """Give the distinct values, and each row's place among them; -1 where it is missing."""
    is_numeric = holds_numbers(values)
    if is_numeric:
        numbers = values.astype(float).where(lambda own: np.isfinite(own))
        is_fine = numbers.abs().max() < 10**-_DECIMALS * 100
        values = numbers if is_fine else numbers.round(_DECIMALS)
    codes, distinct = pd.factorize(values)
    spelt = distinct.tolist() if is_numeric else [*map(as_text, distinct)]
    return {"values": spelt, "codes": codes.tolist()}
