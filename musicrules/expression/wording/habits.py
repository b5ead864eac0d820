"""What one pianist does more, or less, than the others."""

from musicrules.wording.vocabulary import Habit

_LENGTH = "{}% of the written length"

HABITS = {
    "tempo_ratio": Habit("gives {} more time", "gives {} less time", "notes"),
    "velocity": Habit("plays {} louder", "plays {} softer", "the melody"),
    "loudness": Habit("plays {} louder", "plays {} softer"),
    "velocity_change": Habit("accents {} more", "accents {} less", "notes"),
    "sounding_ratio": Habit("lets {} sound longer", "damps {} sooner", "notes", _LENGTH),
    "pedal": Habit("gives {} more pedal", "gives {} less pedal", "notes"),
    "articulation_ratio": Habit("holds {} longer", "releases {} earlier", "notes", _LENGTH),
    "asynchrony_sec": Habit(
        "strikes {} later against the accompaniment",
        "strikes {} earlier against the accompaniment",
        "the melody",
    ),
    "balance": Habit("brings {} out more", "brings {} out less", "the melody"),
    "tempo_bpm": Habit("plays {} faster", "plays {} slower"),
    "relative_tempo": Habit("takes less time over {}", "takes more time over {}", "beats"),
    "pedal_share": Habit("pedals {} more", "pedals {} less", unit="{}% of the time"),
    "tempo_arch": Habit(
        "moves on more in the middle of {}", "moves on less in the middle of {}", "a phrase"
    ),
    "loudness_arch": Habit(
        "swells more in the middle of {}", "swells less in the middle of {}", "a phrase"
    ),
    "closing_ritardando": Habit(
        "slows down more at the close of {}", "slows down less at the close of {}", "a phrase"
    ),
}
