"""What one pianist does more, or less, than the others."""

from musicrules.wording.vocabulary import Habit

_LENGTH = "{}% of the written length"


def _habit(deed: str, more: str, less: str, whole: str = "", unit: str = "") -> Habit:
    return Habit(deed.replace("~", more), deed.replace("~", less), whole, unit)


HABITS = {
    "tempo_ratio": _habit("gives {} ~ time", "more", "less", "notes"),
    "velocity": _habit("plays {} ~", "louder", "softer", "the melody"),
    "loudness": _habit("plays {} ~", "louder", "softer"),
    "velocity_change": _habit("accents {} ~", "more", "less", "notes"),
    "sounding_ratio": Habit("lets {} ring longer", "damps {} sooner", "notes", _LENGTH),
    "pedal": _habit("gives {} ~ pedal", "more", "less", "notes"),
    "articulation_ratio": _habit("plays {} more ~", "legato", "detached", unit=_LENGTH),
    "asynchrony_sec": _habit(
        "strikes {} ~, relative to the accompaniment,", "later", "earlier", "the melody"
    ),
    "balance": _habit("brings {} out ~", "more", "less", "the melody"),
    "tempo_bpm": _habit("plays {} ~", "faster", "slower"),
    "relative_tempo": _habit("takes ~ time over {}", "less", "more", "beats"),
    "pedal_share": _habit("pedals {} ~", "more", "less", unit="{}% of the time"),
    "tempo_arch": _habit("presses forward ~ in the middle of {}", "more", "less", "a phrase"),
    "loudness_arch": _habit("swells ~ in the middle of {}", "more", "less", "a phrase"),
    "closing_ritardando": _habit("slows down ~ at the close of {}", "more", "less", "a phrase"),
}
