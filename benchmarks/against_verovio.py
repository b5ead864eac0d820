"""How far our kern and MEI readers agree with verovio's, file by file.

    python benchmarks/against_verovio.py FOLDER... [--played] [--through-mei] [--show 10]

Notes are compared by onset and pitch, as written: each bar once, tied notes apart. Grace notes have
no agreed onset, so they are compared by pitch alone. --played takes the repeats, without them.
--through-mei compares our readings of each file and of the MEI that verovio makes of it.
"""

import argparse
from collections import Counter
from pathlib import Path

import verovio
from lxml import etree

from musicrules.formats.sources import Blob, read_score
from musicrules.model.repeats import notated_route
from musicrules.model.score import Mark, Score

Notes = Counter[tuple[float, int]]
GRACE_ONSET = -1.0
_DELAYING = ".//*[@grace or local-name() = 'graceGrp' or local-name() = 'arpeg']"
_ID = "{http://www.w3.org/XML/1998/namespace}id"


def verovio_notes(path: Path, *, played: bool) -> Notes:
    """Read onsets from verovio's time map, and pitches from its MIDI values."""
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "mdivAll": True, "expandNever": True})
    if played and path.suffix == ".krn":
        # Verovio cannot follow the expansion that it makes of a kern list, but Humdrum's tool can.
        toolkit.setInputFrom("humdrum")
        toolkit.loadData(path.read_text(errors="replace") + "\n!!!filter: thru\n")
    else:
        toolkit.loadFile(str(path))
    if not (text := toolkit.getMEI()):
        return Counter()
    root = etree.fromstring(text.encode(), etree.XMLParser(collect_ids=False))
    # Its MIDI values leave out the transposition that its MIDI files have.
    staves = root.iterfind("{*}music//{*}staffDef[@trans.semi]")
    shifts = {staff.get("n"): int(staff.get("trans.semi")) for staff in staves}
    shift_of = {
        note.get(_ID): shifts.get(staff.get("n"), 0)
        for staff in root.iter("{*}staff")
        for note in staff.iter("{*}note")
    }

    def pitch_of(note: str) -> int:
        return toolkit.getMIDIValuesForElement(note).get("pitch", 0) + shift_of.get(note, 0)

    notes: Notes = Counter()
    # Playback delays what follows a grace note or lies in a rolled chord, so both are taken out.
    for element in root.find("{*}music").xpath(_DELAYING):
        for note in () if played else element.iter("{*}note"):
            notes[GRACE_ONSET, pitch_of(note.get(_ID))] += 1
        element.getparent().remove(element)
    expands = played and path.suffix != ".krn"
    toolkit.setOptions({"expandNever": not expands, "expandAlways": expands})
    toolkit.setInputFrom("mei")
    toolkit.loadData(etree.tostring(root, encoding="unicode"))
    for event in toolkit.renderToTimemap():
        for note in event.get("on", ()):
            notes[round(event["qstamp"], 3), pitch_of(note)] += 1
    return notes


def through_mei(path: Path) -> Score:
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "mdivAll": True, "expandNever": True})
    toolkit.loadFile(str(path))
    return read_score(Blob(f"{path.stem}.mei", toolkit.getMEI().encode()))


def our_notes(score: Score, *, played: bool) -> Notes:
    notes: Notes = Counter()
    is_grace, start = score.has(Mark.GRACE), 0
    for row in notated_route(score) if played else range(len(score.bars)):
        bar, own = score.bars[row], score.notes["bar"] == row
        ticks = score.notes["onset_tick"][own] - bar["start_tick"] + start
        onsets = (ticks / score.ticks_per_quarter).tolist()
        pitches = score.notes["pitch"][own].tolist()
        for onset, pitch, grace in zip(onsets, pitches, is_grace[own], strict=True):
            if not (grace and played):
                notes[GRACE_ONSET if grace else round(onset, 3), pitch] += 1
        start += bar["length_tick"]
    return notes


def f_score(ours: Notes, theirs: Notes) -> float:
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="or single files")
    parser.add_argument("--played", action="store_true")
    parser.add_argument("--through-mei", action="store_true")
    parser.add_argument("--show", type=int, default=0, help="differing notes to list for a file")
    options = parser.parse_args()
    verovio.enableLog(verovio.LOG_OFF)
    found = (path for given in options.folders for path in (given, *sorted(given.rglob("*"))))
    scores = []
    for path in (path for path in found if path.suffix in (".krn", ".mei")):
        ours = our_notes(read_score(path), played=options.played)
        if options.through_mei:
            theirs = our_notes(through_mei(path), played=options.played)
        else:
            theirs = verovio_notes(path, played=options.played)
        scores.append(f_score(ours, theirs))
        if ours != theirs:
            print(
                f"{path.name}: F {scores[-1]:.4f}, {ours.total()} notes, verovio {theirs.total()}"
            )
            for side, only in (("ours", ours - theirs), ("verovio", theirs - ours)):
                if options.show:
                    print(f"  only {side}: {sorted(only)[: options.show]}")
    same, close = sum(f == 1 for f in scores), sum(f >= 0.99 for f in scores)
    print(f"{len(scores)} files: {same} the same, {close} at F >= 0.99, lowest {min(scores):.4f}")


if __name__ == "__main__":
    main()
