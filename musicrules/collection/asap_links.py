"""Tell quickly that ASAP's ``note_alignment.tsv`` only repeats its match file, as most do."""

import re
from itertools import count, repeat

import numpy as np

from musicrules.model.alignment import Alignment

_HEADER = "xml_id\tmidi_id\ttrack\tchannel\tpitch\tonset"
_ROW = re.compile(
    r"\n(?:insertion\t.*|[^\t\n]++\tdeletion\t*+"
    r"|([^\t\n]++)\tn[0-9]++\t[0-9]++\t[0-9]++\t([0-9]{1,3}+\t[0-9]{1,9}+\.[0-9]++))(?=\n)"
)
_SAME_STRIKE_SEC = 0.005  # a match file rounds its times


def repeats_matches(table: bytes, alignment: Alignment) -> bool:
    """Tell whether a table, still in ASAP's own form, has exactly these matches."""
    pieces = _ROW.split(table.decode("latin-1").replace("\r\n", "\n").rstrip("\n") + "\n")
    anchors, strikes = (list(filter(None, pieces[group::3])) for group in (1, 2))
    matches = alignment.matches
    if "".join(pieces[::3]) != f"{_HEADER}\n" or len(anchors) != len(matches):
        return False
    notes, rows = alignment.score.notes, matches["score_row"]
    own = map("{}-{}".format, notes["id"][rows].tolist(), notes["pass"][rows].tolist())
    place_of = dict(zip(anchors, count()))
    places = np.array(list(map(place_of.pop, own, repeat(-1))), np.intp)
    pitch, onset_sec = np.fromstring(" ".join(strikes), sep=" ").reshape(-1, 2)[places].T
    played = alignment.performance.notes.take(matches["performance_row"])
    is_same = (pitch == played["pitch"]) & (abs(onset_sec - played["onset_sec"]) < _SAME_STRIKE_SEC)
    return bool((is_same & (places >= 0)).all())
