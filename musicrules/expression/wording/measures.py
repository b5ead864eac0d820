"""What the pianist does: the words for each measurement and each class."""

from musicrules.expression.wording.habits import HABITS
from musicrules.wording.vocabulary import Change

VELOCITY, _MS, _LENGTH = "{} velocity units", "{} ms", "{}% of its length"


def _change(deed: str, more: str, less: str, unit: str = "{}", factor: float = 1) -> Change:
    """``deed`` has braces for the comparative, as in ``is played {}``."""
    rest = " ".join(deed.format("").split())
    the_more, the_less = (f"the {side} it {rest}" for side in (more, less))
    return Change(deed.format(more), deed.format(less), the_more, the_less, unit, factor)


_LOUDNESS = _change("is played {}", "louder", "softer", VELOCITY)

_MEASURES = {
    "tempo_ratio": Change(
        *("is lengthened", "is shortened (hurried)"),
        *("the more it is lengthened", "the more it is hurried"),
    ),
    "velocity_change": _LOUDNESS,
    "articulation_ratio": Change(
        "is released later (more legato)",
        "is released early",
        "the later it is released",
        "the earlier it is released",
        _LENGTH,
        100,
    ),
    "sounding_ratio": _change("is damped {}", "later", "sooner", _LENGTH, 100),
    "pedal": _change("gets {}", "more pedal", "less pedal", "{}% of full depth", 100 / 127),
    "ornament_lead_sec": _change("starts its ornament {}", "earlier", "later", _MS, 1000),
    "trill_rate": _change("is trilled {}", "faster", "slower", "{} notes a second"),
    "relative_tempo": _change("is played {}", "faster", "slower"),
    "tempo_change": Change(
        "speeds up", "slows down", "the more it speeds up", "the more it slows down"
    ),
    "relative_loudness": _LOUDNESS,
    "loudness_change": _change("grows {}", "louder", "softer", VELOCITY),
    "pedal_share": _change("is pedalled {}", "more", "less", "{}% of its duration", 100),
    "tempo_arch": _change("presses forward {} in its middle", "more", "less"),
    "loudness_arch": _change("swells {} in its middle", "more", "less", VELOCITY),
    "closing_ritardando": _change("slows down {} at its close", "more", "less"),
    "velocity": _LOUDNESS,
    "loudness": _LOUDNESS,
    "tempo_bpm": _change("is played {}", "faster", "slower", "{} beats a minute"),
    "beat_period_sec": _change("is played {}", "slower", "faster", "{} ms a beat", 1000),
    "duration_sec": _change("takes {}", "more time", "less time", _MS, 1000),
    "confidence": _change(
        "is matched {}", "more surely", "less surely", "{} percentage points", 100
    ),
    "offset_sec": _change("is released {} in the recording", "later", "earlier", "{} seconds"),
    "sound_offset_sec": _change("is damped {} in the recording", "later", "earlier", "{} seconds"),
    "grace_lead_sec": _change(
        "is struck {} relative to its main note", "earlier", "later", _MS, 1000
    ),
    "grace_rate": _change(
        "goes by {} in its run of grace notes", "faster", "slower", "{} notes a second"
    ),
    "trill_strikes": _change("gets {} in its trill", "more notes", "fewer notes", "{} notes"),
}


def measures(noun: str, others: str) -> dict[str, Change]:
    """Word the measurements of a note, beat, bar or phrase, beside which ``others`` are struck."""
    changes = f"{{}} per 100 {noun}s"
    said = _MEASURES | {
        "asynchrony_sec": _change(
            f"is struck {{}} relative to {others}", "later", "earlier", _MS, 1000
        ),
        "balance": _change(f"stands out {{}} from {others}", "more", "less", VELOCITY),
        "pedal_changes": _change(
            "gets {}", "more pedal changes", "fewer pedal changes", changes, 100
        ),
    }
    return {name: change._replace(habit=HABITS.get(name)) for name, change in said.items()}


_BY_VELOCITY = "Velocity is MIDI's measure of loudness: the speed of the key, from 1 to 127."
GLOSSES = {
    "tempo_ratio": "Lengthened and shortened are about timing: the next note comes later or "
    "sooner than the previous note's tempo would have it.",
    "articulation_ratio": "Released early and released later are about touch: for how much of the "
    "written length the key is down.",
    **{name: _BY_VELOCITY for name, own in measures("", "").items() if own.unit == VELOCITY},
}

CLASSES = {
    "ritardando": "is lengthened",
    "accelerando": "is shortened (hurried)",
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
    "leading": "is struck ahead of the notes written with it",
    "lagging": "lags behind the notes written with it",
    "synchronous": "is struck together with the notes written with it",
    "brought_out": "stands out from the notes struck with it",
    "subdued": "is kept softer than the notes struck with it",
    "blended": "blends with the notes struck with it",
    "before_the_beat": "starts its ornament before the beat",
    "on_the_beat": "starts its ornament on the beat",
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
    "new_pedal": "gets a change of pedal",
    "no_new_pedal": "goes without a change of pedal",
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
