"""What the pianist does: the words for each measurement and each class."""

from musicrules.expression.wording.habits import HABITS
from musicrules.wording.vocabulary import Change

_VELOCITY, _MS = "{} velocity units", "{} ms"


def _change(more: str, less: str, graded: str, unit: str = "{}", factor: float = 1) -> Change:
    """``graded`` has the two comparatives with a stroke between them."""
    before, _, rest = graded.partition("/")
    lower, _, after = rest.partition(" ")
    return Change(more, less, f"the {before} {after}", f"the {lower} {after}", unit, factor)


def _played(more: str, less: str, unit: str = "{}", factor: float = 1) -> Change:
    graded = f"{more}/{less} it is played"
    return _change(f"is played {more}", f"is played {less}", graded, unit, factor)


_LOUDNESS = _played("louder", "softer", unit=_VELOCITY)
_PACE = _played("faster", "slower")

MEASURES = {
    "tempo_ratio": Change(
        "is lengthened", "is shortened", "the more it is lengthened", "the more it is shortened"
    ),
    "velocity_change": _LOUDNESS,
    "articulation_ratio": Change(
        "is held longer",
        "is released early",
        "the longer it is held",
        "the earlier it is released",
        "{}% of its length",
        100,
    ),
    "sounding_ratio": _change(
        "sounds for longer",
        "is damped sooner",
        "longer/shorter it sounds",
        "{}% of its length",
        100,
    ),
    "pedal": _change(
        "gets more pedal",
        "gets less pedal",
        "more/less pedal it gets",
        "{}% of full depth",
        100 / 127,
    ),
    "asynchrony_sec": _change(
        "is struck later against its chord",
        "is struck earlier against its chord",
        "later/earlier it is struck against its chord",
        _MS,
        1000,
    ),
    "balance": _change(
        "stands out more from its chord",
        "stands out less from its chord",
        "more/less it stands out from its chord",
        _VELOCITY,
    ),
    "ornament_lead_sec": _change(
        "has its ornament begun earlier",
        "has its ornament begun later",
        "earlier/later its ornament begins",
        _MS,
        1000,
    ),
    "trill_rate": _change(
        "is trilled faster", "is trilled slower", "faster/slower it is trilled", "{} notes a second"
    ),
    "relative_tempo": _PACE,
    "tempo_change": Change(
        "speeds up", "slows down", "the more it speeds up", "the more it slows down"
    ),
    "relative_loudness": _LOUDNESS,
    "loudness_change": _change("grows louder", "grows softer", "louder/softer it grows", _VELOCITY),
    "pedal_share": _change(
        "is pedalled more", "is pedalled less", "more/less it is pedalled", "{}% of its time", 100
    ),
    "pedal_changes": _change(
        "gets more changes of pedal",
        "gets fewer changes of pedal",
        "more/fewer changes of pedal it gets",
        "{} changes",
    ),
    "tempo_arch": _change(
        "presses forward more in its middle",
        "presses forward less in its middle",
        "more/less it presses forward in its middle",
    ),
    "loudness_arch": _change(
        "swells more in its middle",
        "swells less in its middle",
        "more/less it swells in its middle",
        _VELOCITY,
    ),
    "closing_ritardando": _change(
        "slows down more at its close",
        "slows down less at its close",
        "more/less it slows down at its close",
    ),
    "velocity": _LOUDNESS,
    "loudness": _LOUDNESS,
    "tempo_bpm": _played("faster", "slower", unit="{} beats a minute"),
    "beat_period_sec": _played("slower", "faster", unit="{} ms a beat", factor=1000),
    "duration_sec": _change(
        "takes more time", "takes less time", "more/less time it takes", _MS, 1000
    ),
    "confidence": _change(
        "is matched more surely",
        "is matched less surely",
        "more/less surely it is matched",
        "{} percentage points",
        100,
    ),
    "offset_sec": _change(
        "is released later in the recording",
        "is released earlier in the recording",
        "later/earlier in the recording it is released",
        "{} seconds",
    ),
    "sound_offset_sec": _change(
        "is damped later in the recording",
        "is damped earlier in the recording",
        "later/earlier in the recording it is damped",
        "{} seconds",
    ),
    "grace_lead_sec": _change(
        "comes further ahead of its main note",
        "comes closer to its main note",
        "more/less it is ahead of its main note",
        _MS,
        1000,
    ),
    "grace_rate": _change(
        "is in a faster run of grace notes",
        "is in a slower run of grace notes",
        "faster/slower its run of grace notes",
        "{} notes a second",
    ),
    "trill_strikes": _change(
        "gets more notes in its trill",
        "gets fewer notes in its trill",
        "more/fewer notes its trill gets",
        "{} notes",
    ),
}
MEASURES |= {name: MEASURES[name]._replace(habit=habit) for name, habit in HABITS.items()}

CLASSES = {
    "ritardando": "is lengthened",
    "accelerando": "is shortened",
    "crescendo": "is played louder",
    "diminuendo": "is played softer",
    "staccato": "is released early",
    "legato": "overlaps the next",
    "portato": "is held for about its written length",
    "cut_short": "is damped early",
    "ringing_on": "rings on",
    "full_length": "sounds for about its written length",
    "pedalled": "is struck with the pedal down",
    "unpedalled": "is struck with the pedal up",
    "half_pedalled": "is struck with the pedal partly down",
    "leading": "is struck ahead of its chord",
    "lagging": "is struck behind its chord",
    "synchronous": "is struck together with its chord",
    "brought_out": "is brought out from its chord",
    "subdued": "is kept softer than its chord",
    "blended": "blends with its chord",
    "before_the_beat": "has its ornament begun before the beat",
    "on_the_beat": "has its ornament begun on the beat",
    "fast_trill": "is trilled fast",
    "slow_trill": "is trilled slowly",
    "broadened": "is broadened",
    "hurried": "is hurried",
    "in_tempo": "is played in tempo",
    "slowing": "slows down",
    "quickening": "speeds up",
    "played_loud": "is played louder than its section",
    "played_soft": "is played softer than its section",
    "played_medium": "is played about as loud as its section",
    "swelling": "grows louder",
    "fading": "grows softer",
    "mostly_pedalled": "is heavily pedalled",
    "mostly_dry": "is played with little or no pedal",
    "partly_pedalled": "is pedalled for about half its time",
    "new_pedal": "gets a new pedal",
    "no_new_pedal": "goes without a new pedal",
    "tempo_arched": "presses forward in its middle",
    "tempo_dipped": "is held back in its middle",
    "tempo_flat": "keeps its tempo through its middle",
    "loudness_arched": "swells in its middle",
    "loudness_dipped": "grows softer in its middle",
    "loudness_flat": "keeps its loudness through its middle",
    "slowed_close": "slows down at its close",
    "hurried_close": "speeds up at its close",
    "strict_close": "closes in tempo",
}
