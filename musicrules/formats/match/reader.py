"""Read match files.

A line pairs a score note with a played note, or says that one of them has no partner. Where a file
says two things of one note, a match wins over an insertion or a deletion.
"""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import compress, count

import numpy as np

from musicrules.errors import MAX_NOTES, ReadError
from musicrules.files.text import decode
from musicrules.formats.drafts import repair_lines
from musicrules.formats.match.lines import LineError, Lines, NoteLines, each_once, numbers, spell
from musicrules.formats.match.listing import Listing, listing_of
from musicrules.formats.match.score import ScoreError, listed_score, score_properties
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PEDAL, PERFORMED_NOTE, Performance

_METADATA = {
    "piece": "title",
    "composer": "composer",
    "performer": "performer",
    "scorefilename": "score_file_name",
    "midifilename": "midi_file_name",
}


def read_match(data: bytes, name: str) -> Alignment:
    """Parse a match file, or raise :class:`ReadError` with the line at fault.

    The score is as played, and holds only what the file gives: no slurs, dynamics or repeat signs.
    The performance's ``metadata`` has what is stated of ``title``, ``composer``, ``performer``,
    ``score_file_name`` and ``midi_file_name``.
    """
    text = decode(data)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        return _alignment(Lines(text), name)
    except LineError as error:
        number = error.line_number(text)
        line = text.split("\n")[number - 1]
        raise ReadError(name, f"{error}: {line[:60]!r}", f"line {number}") from None
    except ScoreError as error:
        raise ReadError(name, str(error)) from None


def _alignment(lines: Lines, name: str) -> Alignment:
    if len(lines.notes.id) > MAX_NOTES:
        raise ReadError(name, f"too long: the limit is {MAX_NOTES:,} notes")
    listing = listing_of(lines.notes.score_note)
    written = listing.entries(lines.notes.score_note)
    strike, struck = _strikes(lines.notes)
    scored = np.flatnonzero(written >= 0)
    if not len(scored):
        raise ReadError(name, "not a match file: it has no snote lines")
    listed = written[np.sort(scored[np.unique(written[scored], return_index=True)[1]])]
    score, entries = listed_score(listing, listed, score_properties(lines))
    metadata = {
        ours: lines.info[theirs]
        for theirs, ours in _METADATA.items()
        if lines.info.get(theirs, "-") not in ("", "-")
    }
    repairs = repair_lines({"left out notes that are listed twice": len(scored) - len(listed)})
    score = replace(score, name=name, metadata=metadata, repairs=repairs)

    paired = scored[strike[scored] >= 0]
    paired = paired[np.unique(written[paired], return_index=True)[1]]
    partner = np.full(len(listing), -1)
    partner[written[paired]] = strike[paired]
    extra = np.flatnonzero((strike >= 0) & (np.bincount(paired, minlength=len(strike)) == 0))
    rows, row_of = _in_time_order(np.append(partner[listed], strike[extra]), struck)
    links = _written_links(row_of[partner[entries]], listing.is_doubtful[entries])
    adorned = {row_of[strike[at]]: lines.notes.adorned[at] for at in extra[::-1].tolist()}
    free = np.delete(np.arange(len(rows)), links["performance_row"][links["kind"] == Link.MATCH])
    others = _extra_links(free, [adorned.get(row) for row in free.tolist()], listing, entries)
    skipped = (f"skipped lines of no known kind ({lines.skipped})",) * bool(lines.skipped)
    timed = _timed(struck[rows], lines, name)
    performance = Performance(name, *timed, metadata=metadata, repairs=skipped)
    return Alignment(score, performance, np.concatenate((links, others)))


def _strikes(lines: NoteLines) -> tuple[np.ndarray, np.ndarray]:
    """Give each line its row among the played notes, or -1, and those notes in the file's clock."""
    is_played = list(map(bool, lines.id))
    fields = (lines.id, lines.pitch, lines.times, lines.velocity)
    ids, pitches, times, velocities = (list(compress(own, is_played)) for own in fields)
    notes = np.empty(len(ids), PERFORMED_NOTE)
    notes["pitch"] = each_once(_pitch, pitches, np.int16)
    for at in np.flatnonzero(notes["pitch"] > 127):
        raise LineError("a pitch is above 127", f"({ids[at]},{pitches[at]},")
    notes["onset_sec"], notes["offset_sec"] = numbers(",".join(times)).reshape(-1, 2).T
    notes["velocity"] = numbers(",".join(velocities))
    rows = np.full(len(is_played), -1)
    is_each_once = len(set(ids)) == len(ids)
    rows[np.array(is_played, bool)] = (
        np.arange(len(ids)) if is_each_once else _firsts(zip(ids, notes.tolist(), strict=True))
    )
    return rows, notes


def _pitch(text: str) -> int:
    return int(text) if text.isdecimal() else spell(text)[0]


def _firsts(keys: Iterable[Hashable]) -> list[int]:
    """Give each key the position at which it first comes."""
    first: dict[Hashable, int] = {}
    return list(map(first.setdefault, keys, count()))


def _in_time_order(strikes: np.ndarray, struck: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List each strike once, by onset and pitch, and give each its place there; -1 keeps -1."""
    strikes = strikes[strikes >= 0]
    strikes, first = np.unique(strikes, return_index=True)
    rows = strikes[np.lexsort((first, struck["pitch"][strikes], struck["onset_sec"][strikes]))]
    row_of = np.full(len(struck) + 1, -1)
    row_of[rows] = np.arange(len(rows))
    return rows, row_of


def _written_links(partners: np.ndarray, is_doubtful: np.ndarray) -> np.ndarray:
    """A strike that several notes name is matched with the first."""
    links = np.empty(len(partners), LINK)
    strikes, first = np.unique(partners, return_index=True)
    links["score_row"], links["performance_row"] = np.arange(len(links)), -1
    links["performance_row"][first] = strikes
    links["kind"] = np.where(links["performance_row"] >= 0, Link.MATCH, Link.DELETION)
    links["confidence"] = ~is_doubtful
    return links


def _extra_links(
    rows: np.ndarray, adorned: list[str | None], listing: Listing, entries: np.ndarray
) -> np.ndarray:
    links = np.empty(len(rows), LINK)
    row_of = dict(zip(listing.anchors[entries].tolist(), count())) if any(adorned) else {}
    links["score_row"] = [row_of.get(anchor, -1) for anchor in adorned]
    links["kind"] = np.where(links["score_row"] >= 0, Link.ORNAMENT, Link.INSERTION)
    links["performance_row"], links["confidence"] = rows, 1
    return links


def _timed(notes: np.ndarray, lines: Lines, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The notes and pedal moves in seconds."""
    clock = [lines.info.get(key, "") for key in ("midiclockrate", "midiclockunits")]
    if not all(re.fullmatch(r"[1-9]\d{0,9}(\.0*)?", value) for value in clock):
        raise ReadError(name, "midiClockUnits or midiClockRate is missing, so times have no unit")
    tick_sec = float(clock[0]) / float(clock[1]) / 1e6
    notes["offset_sec"] = np.maximum(notes["onset_sec"], notes["offset_sec"]) * tick_sec
    notes["onset_sec"] *= tick_sec
    pedal, ticks, depth = lines.pedals.T
    order = np.lexsort((pedal, ticks))
    pedals = np.empty(len(order), PEDAL)
    pedals["time_sec"], pedals["pedal"] = ticks[order] * tick_sec, pedal[order]
    pedals["depth"] = depth[order]
    return notes, pedals
