"""The steps from a MIDI sequence or a score to a tune."""

from dataclasses import replace

import numpy as np

from musicrules.folk.melody.barlines import MetreRow, find_lead, without_short_bars
from musicrules.folk.melody.notation import score_sequence, with_written_bars
from musicrules.folk.melody.note_list import NoteList, Repairs
from musicrules.folk.melody.parts import melody_line, no_melody
from musicrules.folk.melody.ticks import QUARTER
from musicrules.folk.melody.timing import notated
from musicrules.folk.melody.words import phrases, syllables
from musicrules.model.score import Score
from musicrules.model.sequence import KEY, METRE, TEMPO, MidiSequence
from musicrules.model.tune import TUNE_NOTE, VELOCITY, Tune
from musicrules.model.unfolding import as_played
from musicrules.theory.metre import COMMON_TIME, bar_ticks

CLEAN_MARK = "Clean melody: "
"""Opens the track name of a converted tune, whose timing and bar lines need no guessing."""

_MAX_QUARTERS = 10**6
_LONGEST_MONOTONE = 16  # more notes than this on one pitch are no tune
_MIDI_METRE = (0, *COMMON_TIME, "")


def extract_melody(
    music: MidiSequence | Score,
    *,
    track: int | str | None = None,
    quantize: bool = True,
    repeats: bool = True,
    file_tempo: bool = False,
) -> Tune:
    """Take one clean melody from a MIDI sequence or a score.

    Parameters
    ----------
    track
        The part to take, by its name or its number from 1 among those with pitched notes. By
        default the most tuneful one.
    quantize
        Give notated time at 480 ticks a quarter from the first note, with one velocity. If false,
        a MIDI file keeps its own ticks, velocities and ornaments.
    repeats
        Play a score's repeats.
    file_tempo
        Keep the file's tempi, instead of 120 quarters a minute.

    Raises
    ------
    ReadError
        If there is no usable melody.
    """
    if isinstance(music, Score):
        music = as_played(music, repeats=repeats)
        sequence, exact, metadata = score_sequence(music), True, music.metadata
    else:
        sequence, first_name = music, "".join(music.track_names[:1])
        exact = first_name.startswith(CLEAN_MARK.strip())
        metadata = {"title": first_name[len(CLEAN_MARK) :]} if exact else {}
    repairs = Repairs(sequence.repairs)
    line = melody_line(sequence, track, repairs, is_score=isinstance(music, Score))
    _check_usable(line, sequence.name, sequence.ticks_per_quarter)
    if quantize or isinstance(music, Score):
        tune, origin = _quantised(line, sequence, exact, repairs)
        tune = with_written_bars(tune, music, origin) if isinstance(music, Score) else tune
    else:
        tune = _in_own_ticks(line, sequence, exact)
    tempos = tune.tempos if file_tempo else tune.tempos[:0]
    return replace(tune, tempos=tempos, metadata=metadata, repairs=tuple(repairs))


def _check_usable(line: NoteList, name: str, quarter: int) -> None:
    if len(line.onsets) < 3:
        raise no_melody(name, "it has fewer than three notes")
    if len(line.onsets) > _LONGEST_MONOTONE and not np.count_nonzero(
        line.pitches - line.pitches[0]
    ):
        raise no_melody(name, "it stays on one pitch, like a drum or a drone")
    if int(line.releases[-1]) > _MAX_QUARTERS * quarter:
        raise no_melody(name, f"it lasts more than {_MAX_QUARTERS:,} quarter notes")


def _in_own_ticks(line: NoteList, sequence: MidiSequence, exact: bool) -> Tune:
    quarter = sequence.ticks_per_quarter
    metres = _metres(sequence, line, 1, exact)
    _, beats, beat_unit, _ = [*metres, _MIDI_METRE][0]
    bar = bar_ticks(beats, beat_unit, quarter) if beats else 1
    # The bar lines are looked for on a coarse grid, which a tick's delay does not move.
    grid = quarter // 8 or 1
    coarse = (line.onsets + grid // 2) // grid * grid
    apart = line.timed(coarse, coarse + quarter).take(np.diff(coarse, append=coarse[-1] + 1) > 0)
    lead = (_lead(apart, metres, quarter, exact) - int(apart.onsets[0])) % bar
    notes, sung = _notes(line, sequence, 0, line.velocities), syllables(sequence, line.rows)
    tables = (_table(metres, 0, METRE), sequence.keys, sequence.tempos)
    return Tune(sequence.name, quarter, notes, *tables, lead, syllables=sung)


def _quantised(
    line: NoteList, sequence: MidiSequence, exact: bool, repairs: Repairs
) -> tuple[Tune, int]:
    """Give the tune, and the time before its first note, which it leaves out."""
    scale = QUARTER / sequence.ticks_per_quarter
    metres = _metres(sequence, line, scale, exact)
    opening = [*metres, _MIDI_METRE][0]
    if exact:
        onsets, releases = np.rint(np.array(line[:2]) * scale).astype(np.int64)
        repairs.add("dropped notes too short to count", np.count_nonzero(releases == onsets))
        line = line.timed(onsets, releases).take(releases > onsets)
    else:
        line = notated(line, sequence, opening[1:3], repairs)
    _check_usable(line, sequence.name, QUARTER)
    lead = _lead(line, metres, QUARTER, exact)
    if lead and not exact:
        pickup = (bar_ticks(*opening[1:3], QUARTER) - lead) / QUARTER
        repairs.append(f"found a pickup of {pickup:.3g} quarters")
    start, end = int(line.onsets[0]), int(line.releases[-1])
    tune = Tune(
        sequence.name,
        QUARTER,
        _notes(line, sequence, start, VELOCITY),
        _table(metres, start, METRE),
        _table(_heard(_scaled(sequence.keys, scale), start, end), start, KEY),
        _table(_heard(_scaled(sequence.tempos, scale), start, end), start, TEMPO),
        lead,
        syllables=syllables(sequence, line.rows),
    )
    return tune, start


def _scaled(table: np.ndarray, scale: float) -> list[tuple]:
    return [(round(row[0] * scale), *row[1:]) for row in table.tolist()]


def _heard(rows: list[tuple], start: float, end: float) -> list[tuple]:
    """Keep the settings that are in force between two ticks; of those at one tick, the last."""
    rows = list({row[0]: row for row in rows if row[0] < end}.values())
    return rows if len(rows) < 2 else rows[max(sum(row[0] <= start for row in rows) - 1, 0) :]


def _metres(sequence: MidiSequence, line: NoteList, scale: float, exact: bool) -> list[MetreRow]:
    """The time signatures that the melody is heard in, without idle restatements."""
    quarter = round(sequence.ticks_per_quarter * scale)
    # A signature that comes up to a 64th after the first note still counts as the opening one.
    start, end = int(line.onsets[0]) * scale + quarter / 16, round(int(line.releases[-1]) * scale)
    stated = _heard(_scaled(sequence.metres, scale), -np.inf, end)
    metres: list[MetreRow] = []
    for metre in stated if exact else without_short_bars(stated, quarter, end):
        tick, beats, beat_unit, _ = metre
        same = beats and metres and metres[-1][1:] == metre[1:]
        if not same or (exact and (tick - metres[-1][0]) % bar_ticks(beats, beat_unit, quarter)):
            metres.append(metre)
    return _heard(metres, start, end)


def _lead(line: NoteList, metres: list[MetreRow], quarter: int, exact: bool) -> int:
    """The part of a bar that is missing before the first note."""
    metre, start = [*metres, _MIDI_METRE][0], int(line.onsets[0])
    if not metre[1]:
        return 0
    if exact:
        return (start - metre[0]) % bar_ticks(*metre[1:3], quarter)
    stop = metres[1][0] if len(metres) > 1 else int(line.releases[-1])
    return find_lead(line, metre, stop, quarter)


def _notes(
    line: NoteList, sequence: MidiSequence, start: int, velocities: np.ndarray | int
) -> np.ndarray:
    notes = np.empty(len(line.onsets), TUNE_NOTE)
    notes["onset_tick"], notes["duration_tick"] = line.onsets - start, line.releases - line.onsets
    notes["pitch"], notes["velocity"] = line.pitches, velocities
    notes["detune"] = sequence.notes["detune"][line.rows]
    notes["phrase"] = phrases(sequence, line.rows)
    return notes


def _table(rows: list[tuple], start: int, schema: np.dtype) -> np.ndarray:
    return np.array([(max(row[0] - start, 0), *row[1:]) for row in rows], schema)
