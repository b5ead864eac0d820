"""When each line of a piece happens, and in which bar.

A line of notes starts when the notes before it end. In a sound file all spines agree on that.
Where they do not, the bar is timed by the spines that are ready first, or by those that are
ready last if only that fills it. The fault then ends with its bar.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from musicrules.errors import ReadError
from musicrules.formats.drafts import MAX_TICKS_PER_QUARTER, Place, Time, simplest
from musicrules.formats.kern.signatures import read_metre
from musicrules.formats.kern.spines import BAR_LINE, DATA, INTERPRETATION, Record, Spines
from musicrules.formats.kern.tokens import QUARTER

_Ends = list[Time | None]
"""For each column, when its last note ends; None before its first."""


def section_label(record: Record) -> str | None:
    """The section that this line opens. A list in brackets is no label."""
    if record.kind == INTERPRETATION:
        for text in record.fields:
            if text[:2] == "*>" and "[" not in text:
                return text[2:].strip()
    return None


def place_records(spines: Spines) -> tuple[list[Place], list[Time]]:
    """Give each record's place, and each bar's length. A section label starts a bar too."""
    records = spines.records
    times = _times(spines)
    _spread_null_lines(records, times)
    places, starts, end = [], [times[0]], times[-1]
    for record, time in zip(records, times, strict=False):
        cuts = record.kind == BAR_LINE or (record.kind != DATA and section_label(record))
        if cuts and starts[-1] < time < end:
            starts.append(time)
        places.append((len(starts) - 1, simplest(time - starts[-1])))
    stops = [*starts[1:], end]
    return places, [simplest(stop - start) for start, stop in zip(starts, stops, strict=True)]


def _takes_time(record: Record) -> bool:
    return any(token.duration for _, token in record.tokens)


def _times(spines: Spines) -> list[Time]:
    """The time of each record, and last the end. What takes no time waits for the next note."""
    records = spines.records
    onsets: dict[int, Time] = {}
    clock = _Clock([None] * next((len(each.tracks) for each in records if each.tracks), 0), 0)
    full: Time = 0
    for bar in _bars(records):
        for row in bar:
            if records[row].kind == INTERPRETATION:
                for beats, unit, _ in filter(None, map(read_metre, records[row].fields)):
                    full = 4 * QUARTER * beats // max(unit, 1)
        before, clock = clock, clock.through(records, bar, waits=False)
        if clock.is_flawed:
            spines.repairs["followed the lines in bars whose spines differ in length"] += 1
            late = before.through(records, bar, waits=True)
            clock = late if clock.length != full == late.length else clock
        if clock.now.denominator > MAX_TICKS_PER_QUARTER:
            cause = "its note values divide the quarter note too finely"
            raise ReadError(spines.name, cause, f"line {records[bar[0]].number}")
        onsets.update(clock.onsets)
    times = [max([clock.ended, *filter(None, clock.ends)])]
    for row in reversed(range(len(records))):
        times.append(onsets.get(row, times[-1]))
    return times[::-1]


def _bars(records: Sequence[Record]) -> Iterator[range]:
    """Cut after the first notes of each bar, which show where the bar before it ended."""
    start, is_due = 0, False
    for row, record in enumerate(records):
        if record.kind == BAR_LINE:
            is_due = True
        elif (is_due or row - start > 1000) and _takes_time(record):
            yield range(start, row + 1)
            start, is_due = row + 1, False
    if start < len(records):
        yield range(start, len(records))


class _Clock:
    """The time of the latest line of notes, and of the lines that led there."""

    def __init__(self, ends: _Ends, now: Time, ended: Time = 0) -> None:
        self.ends, self.now, self.ended = ends, now, ended
        self.onsets: dict[int, Time] = {}
        self.length: Time = 0
        self.is_flawed = False

    def through(self, records: Sequence[Record], rows: range, *, waits: bool) -> "_Clock":
        """Give the clock as it stands after these rows."""
        clock = _Clock(self.ends.copy(), self.now, self.ended)
        for row in rows:
            record = records[row]
            if record.sources is not None:
                clock._follow(record.sources, waits=waits)
            elif record.tokens and clock._advance(record, waits=waits):
                clock.onsets[row] = clock.now
        last = clock.now if rows[-1] in clock.onsets else clock.ended
        clock.length = last - self.now
        return clock

    def _advance(self, record: Record, *, waits: bool) -> bool:
        ends, now = self.ends, self.now
        if not _takes_time(record):
            return False
        due = {ends[column] for column, token in record.tokens if token.duration} - {None}
        # A grace note on the line before leaves its spine due at that line's time.
        sounding = [end for end in ends if end is not None and end > now]
        time = now if due == {now} else min(sounding, default=now)
        if due and due != {time}:
            self.is_flawed = True
            if waits:
                time = max([time, *filter(None, due)])
        self.now = time
        for column, token in record.tokens:
            ends[column] = simplest(time + token.duration)
        return True

    def _follow(self, sources: list[list[int]], *, waits: bool) -> None:
        """Carry the ends over to the next line's columns."""
        old = self.ends
        kept = {column for source in sources for column in source}
        gone = (end for column, end in enumerate(old) if column not in kept)
        self.ended = max([self.ended, *filter(None, gone)])
        self.ends = []
        for source in sources:
            joined = {end for column in source if (end := old[column]) is not None}
            sounding = [end for end in joined if end > self.now]
            self.is_flawed |= len(joined) > 1
            self.ends.append(min(sounding) if sounding and not waits else max(joined, default=None))


def _spread_null_lines(records: Sequence[Record], times: list[Time]) -> None:
    """Share out the time between two notes among the lines without any, such as of a dynamic."""
    rows = [row for row, record in enumerate(records) if record.kind in (DATA, BAR_LINE)]
    before = None
    for is_null, group in groupby(
        rows, lambda at: records[at].kind == DATA and not records[at].tokens
    ):
        run = list(group)
        if is_null and before is not None and _takes_time(records[before]):
            start, gap = times[before], times[run[0]] - times[before]
            for step, row in enumerate(run, 1):
                times[row] = start + gap * step // (len(run) + 1)
        before = run[-1]
