"""The rows that findings cover, packed so that the page can list, filter and save them."""

import base64
import gzip
import json
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.learn.core.conditions import as_text
from musicrules.learn.core.dataset import holds_numbers
from musicrules.report.findings import Finding
from musicrules.report.subject import Sheet, Subject

MAX_BYTES = 2_500_000
_MOST_ROWS = 200_000
_PLACES = ("piece", "performer", "bar", "beat_in_bar", "beat", "pass", "pitch", "score_id")
_NAMES = ("title", "file")
_DECIMALS = 3


class Lists(NamedTuple):
    """Gzipped JSON in Base64, and the share of the rows that it holds."""

    packed: str
    share: float


def pack_lists(subject: Subject, findings: Sequence[Finding]) -> Lists:
    """Pack all covered rows or, if they are too many, a random share of them."""
    share = min(1, _MOST_ROWS / sum(len(sheet.frame) for sheet in subject.sheets))
    while True:
        sheets = [_sheet(subject, sheet, findings, share) for sheet in subject.sheets]
        text = json.dumps(sheets, separators=(",", ":"))
        packed = base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()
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
    frame = sheet.frame
    added: dict[str, Any] = {"row": np.arange(1, len(frame) + 1)}
    if subject.labels is not None and sheet is subject.main:
        added[str(subject.labels.name)] = subject.labels
    if "file" in frame:  # a file that was given by its path must not show its folders
        added["file"] = frame["file"].map(_without_root, na_action="ignore")
    frame, listed = frame.assign(**added), {}
    for finding in own:
        signs = np.frombuffer(b" -0+", np.uint8)
        marks = signs[finding.covered[rows] * (2 + np.sign(finding.agreement[rows]).astype(int))]
        names = [n for n in _names(subject, finding, sheet) if n in frame and frame[n].count()]
        listed[finding.anchor] = {"names": names, "marks": marks.tobytes().decode()}
    used = dict.fromkeys(name for each in listed.values() for name in each["names"])
    return {"findings": listed, "columns": {n: _column(frame[n].iloc[rows]) for n in used}}


def _names(subject: Subject, finding: Finding, sheet: Sheet) -> list[str]:
    rule = finding.rule
    if sheet.is_played:
        shown = [d.measurement for d in EVERY_DIMENSION if rule.target.lower() in d.sides]
        names = [*_PLACES, *shown]
    else:
        label = [] if subject.labels is None else [str(subject.labels.name)]
        names = [*(_NAMES if sheet.kind.columns else ["row"]), *label, *rule.term.attributes]
    return list(dict.fromkeys(filter(None, [*names, rule.per, rule.measure])))


def _without_root(file: object) -> str:
    path = PurePath(str(file))
    return path.name if path.is_absolute() or ".." in path.parts else str(file)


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
