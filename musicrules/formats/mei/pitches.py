"""Work out what each written note sounds as.

An alteration that the file states as performed (``accid.ges``) decides. Otherwise the note is read
as a musician reads it: by its own accidental, the note that it is tied from, an earlier accidental
on its line or space in the bar, or the key signature.
"""

from operator import attrgetter

from musicrules.formats.drafts import MARK_OF_TIE
from musicrules.formats.mei.events import Bar, Event
from musicrules.formats.mei.values import ALTERS, LETTER_STEPS, whole
from musicrules.formats.xml import Element
from musicrules.theory.spelling import natural_pitch

_TIE_START, _TIE_STOP = MARK_OF_TIE["start"], MARK_OF_TIE["stop"]


def settle_accidentals(bars: list[Bar]) -> None:
    """Set the ``alter`` of every note that is written out."""
    ties: dict[tuple[str, int | None], Event] = {}
    for bar in bars:
        notes = [each for each in bar.events() if each.step is not None and not each.original]
        notes.sort(key=attrgetter("offset"))
        in_force: dict[tuple[str, int | None], tuple[float, Event]] = {}
        for note in notes:
            position = note.staff, note.step
            written, performed, lasts = _accidentals(note.element)
            before = note.tied_from or _open_tie(
                note, ties.pop((note.line[0], note.step), None), bars
            )
            setting = note.setting if note.staff == note.line[0] else bar.settings.get(note.staff)
            signature = (setting or note.setting).signature
            if performed is not None or written is not None:
                note.alter = performed if performed is not None else written or 0
            elif not note.element.get("pname"):  # only its sound is stated
                note.alter = 0
            elif before and before.step == note.step:
                note.alter = before.alter
            elif (
                position in in_force
                and in_force[position][1].setting.signature == note.setting.signature
            ):
                note.alter = in_force[position][0]
            else:
                note.alter = signature[(note.step or 0) % 7]
            if written is not None and lasts:
                in_force[position] = note.alter, note
            if note.marks & _TIE_START:
                ties[note.line[0], note.step] = note


def _open_tie(note: Event, earlier: Event | None, bars: list[Bar]) -> Event | None:
    """The earlier note, if its tie leads to this one."""
    if earlier is None or (note.bar > earlier.bar + 1 and not note.marks & _TIE_STOP):
        return None
    over_bar_line = earlier.end[1] >= bars[earlier.bar].length and not note.offset
    return earlier if note.marks & _TIE_STOP or earlier.end == note.place or over_bar_line else None


def _accidentals(note: Element) -> tuple[float | None, float | None, bool]:
    """The written and the performed alteration, and whether the former holds for the bar."""
    written, performed, lasts = (
        ALTERS.get(note.get("accid")),
        ALTERS.get(note.get("accid.ges")),
        True,
    )
    for child in note.iterchildren("accid") if len(note) else ():
        if written is None:
            # An editor's accidental above the note is for that note alone.
            written, lasts = ALTERS.get(child.get("accid")), child.get("func") != "edit"
        if performed is None:
            performed = ALTERS.get(child.get("accid.ges"))
    return written, performed, lasts


def sounding(note: Event, step: int) -> tuple[float, float]:
    """The exact pitch of a note that is written on ``step``, and the alteration of its spelling."""
    get = note.element.get
    letter, octave = LETTER_STEPS.get(get("pname.ges", "")), whole(get("oct.ges"), 0, 9)
    if letter is not None:
        step += (letter - step + 3) % 7 - 3
    step = step + 7 * note.octaves if octave is None else 7 * (octave + 1) + step % 7
    steps, semitones = note.setting.transposition
    natural = natural_pitch(step) + semitones
    return natural + note.alter, max(-3, min(3, natural - natural_pitch(step + steps) + note.alter))
