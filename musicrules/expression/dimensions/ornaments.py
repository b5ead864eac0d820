"""The dimensions of an ornament: when it begins, and how fast a trill is."""

from musicrules.expression.dimension import Dimension, ExpressiveClass, outside
from musicrules.expression.units.ornaments import PlayedOrnaments

_LEAD_SEC = 0.05  # clearly more than a melody note usually leads its chord by
_TRILL_RATE = 12  # strikes a second, as in semiquaver triplets at 120 a minute
_BY_LEAD = f"{1000 * _LEAD_SEC:.0f} ms before the other hand"


def _lead_words(lead: float) -> str:
    return f"it begins {1000 * abs(lead):.0f} ms {'before' if lead > 0 else 'after'} the other hand"


ORNAMENT_DIMENSIONS = (
    Dimension[PlayedOrnaments](
        name="ornament_timing",
        meaning="the start of the grace notes or the trill",
        measurement="ornament_lead_sec",
        measurement_meaning="the time by which an ornament begins before the other hand's notes",
        unit="seconds before the other hand",
        neutral=_LEAD_SEC,
        cut=(-0.5, 0.5),
        classes=(
            ExpressiveClass("before_the_beat", 1, f"an ornament begun over {_BY_LEAD}"),
            ExpressiveClass("on_the_beat", -1, f"an ornament begun less than {_BY_LEAD}, or later"),
        ),
        measure=lambda ornaments: ornaments.lead_sec,
        classify=outside(_LEAD_SEC, _LEAD_SEC, "on_the_beat", "before_the_beat"),
        wording=_lead_words,
    ),
    Dimension[PlayedOrnaments](
        name="trill_speed",
        meaning="the speed of the trill",
        measurement="trill_rate",
        measurement_meaning="the strikes a second of a trill or turn",
        unit="strikes a second",
        neutral=_TRILL_RATE,
        classes=(
            ExpressiveClass("fast_trill", 1, f"trilled at over {_TRILL_RATE} strikes a second"),
            ExpressiveClass("slow_trill", -1, f"trilled at under {_TRILL_RATE} strikes a second"),
        ),
        measure=lambda ornaments: ornaments.trill_rate,
        classify=outside(_TRILL_RATE, _TRILL_RATE, "slow_trill", "fast_trill"),
        wording="{:.1f} strikes a second".format,
    ),
)
