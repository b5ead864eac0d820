"""The words for the 150 global features."""

from collections.abc import Callable
from dataclasses import replace

from musicrules.folk.wording.kinds import flag, index, portion, seconds, share, size, unit
from musicrules.theory.names import interval, note_value, pitch, pitch_class
from musicrules.wording import numbers
from musicrules.wording.attributes import (
    HEIGHT,
    INF,
    Amount,
    Comparing,
    Signed,
    Tests,
    Together,
    Wording,
    Words,
    counted,
    each,
)

_INTERVALS = {
    "minsecond": "semitones", "majsecond": "whole tones", "minthird": "minor thirds",
    "majthird": "major thirds", "fourth": "fourths", "augfourth": "tritones", "fifth": "fifths",
    "minsixth": "minor sixths", "majsixth": "major sixths", "minseventh": "minor sevenths",
    "majseventh": "major sevenths", "octave": "octaves", "step": "steps", "leap": "leaps",
}  # fmt: skip
_SLOPES = {"a": "steeply down", "b": "down", "c": "level", "d": "up", "e": "steeply up"}
_LONGER = Comparing("{} or shorter", "shorter than {}", "{} or longer", "longer than {}")
_SEMITONES, _SECONDS, _QUARTERS = unit("semitone"), unit("second"), unit("quarter note")


def _value(template: str, per_quarter: int = 1) -> Amount:
    return Amount(
        template, lambda length: note_value(length / per_quarter), least=0, comparing=_LONGER
    )


def _value_in_24ths(template: str) -> Amount:
    """A mean such as 12.6 is said by the note value below it, which divides the tunes alike."""
    return replace(_value(template, 24), step=1)


def _four_points(letters: str) -> str:
    slopes = [_SLOPES.get(letter, letter) for letter in letters]
    runs = [slope for at, slope in enumerate(slopes) if slopes[at - 1 : at] != [slope]]
    return (
        f"that go {', '.join(slopes)} at four points"
        if runs[1:]
        else f"that go {runs[0]} at each of four points"
    )


def _commonest_pitch_class(tests: Tests) -> list[str]:
    (allowed,) = tests.values()
    kept = allowed.among(range(12))
    if len(kept) > 2 and kept == [*range(kept[0], kept[-1] + 1)]:
        return [
            f"whose commonest note is one from {pitch_class(kept[0])} up to {pitch_class(kept[-1])}"
        ]
    names = Words({str(own): f"whose commonest note is {pitch_class(own)}" for own in range(12)})
    return names.say_values([*map(str, kept)], plural=True)


def _overall_direction(tests: Tests) -> list[str]:
    (allowed,) = tests.values()
    words = Words(each("that {} overall", {"-1": "fall", "0": "stay level", "1": "rise"}))
    return words.say_values([*map(str, allowed.among((-1, 0, 1)))], plural=True)


def _pitch_spread() -> Together:
    return index(
        "that keep closer to their mean pitch",
        "that stray further from their mean pitch",
        "spread",
        _SEMITONES,
    )


def _interval_spread() -> Together:
    return index("with more uniform intervals", "with more varied intervals", "spread", _SEMITONES)


def _length_spread(say: Callable[[float], str] = _SECONDS) -> Together:
    return index("with more uniform note lengths", "with more varied note lengths", "spread", say)


def _onset_spread(say: Callable[[float], str] = _SECONDS) -> Together:
    return index("with more evenly spaced notes", "with less evenly spaced notes", "spread", say)


def _repetition(name: str) -> Together:
    return index("that repeat short motifs less", "that repeat short motifs more", name)


def _runner_up(thing: str) -> Amount:
    return share(f"that use their second commonest {thing} {{}} as often as the first")


def _commonest_move(way: str) -> Amount:
    said = f"whose commonest move is {way}"
    return Amount(f"{said} by {{}}", interval, step=1, least=1, special={(1, INF): said})


def _pulse(which: str) -> Amount:
    return Amount(f"whose {which} pulse beats {{}} times a minute", step=1)


METRE: dict[str, Wording] = {
    "J_meter": Words({"free": "in free time"}, "in {} time"),
    "M_CompoundOrSimpleMeter": flag("in compound time", "that are not in compound time"),
    "M_TripleMeter": flag("in simple triple time", "that are not in simple triple time"),
    "M_QuintupleMeter": flag("in quintuple time", "that are not in quintuple time"),
    "J_hasmeterchanges": flag("that change their metre", "that keep one metre"),
    "M_ChangesOfMeter": flag("that change their metre", "that keep one metre"),
}

PITCH: dict[str, Wording] = {
    **{name: size("that span {}", whole=True) for name in ("A_pitchrange", "F_p.range", "M_Range")},
    **{name: _pitch_spread() for name in ("A_pitchdev", "F_p.std", "F_step.cont.glob.var")},
    **{
        name: counted("that use {} of the twelve notes")
        for name in ("J_numpitchclasses", "M_PitchClassVariety")
    },
    "A_pitchavg": size("that lie on average {} above their lowest note"),
    "A_nondiadev": index(
        "with less varied chromatic notes", "with more varied chromatic notes", "spread"
    ),
    "F_p.entropy": index("that favour fewer pitches", "that use more pitches freely", "entropy"),
    "F_tonalness": index(
        "that fit a key more loosely", "that fit a key more closely", "correlation"
    ),
    "F_tonal.clarity": index("with a less clear key", "with a clearer key", "clarity"),
    "F_tonal.spike": index("that fit more keys", "that fit fewer keys", "tonal spike"),
    "F_mode": Words(each("in a {} key", "major minor")),
    "M_MostCommonPitch": Amount(
        "whose commonest pitch is {}",
        lambda height: pitch(128 * height),
        step=1 / 128,
        comparing=HEIGHT,
    ),
    "M_MostCommonPitchClass": Together(_commonest_pitch_class),
    "M_MostCommonPitchPrevalence": share("with {} of their notes on the commonest pitch"),
    "M_MostCommonPitchClassPrevalence": share("with {} of their notes on the commonest degree"),
    "M_RelativeStrengthOfTopPitches": _runner_up("pitch"),
    "M_RelativeStrengthOfTopPitchClasses": _runner_up("degree"),
    "M_IntervalBetweenStrongestPitches": size(
        "whose two commonest pitches are {} apart", whole=True
    ),
    "M_IntervalBetweenStrongestPitchClasses": size(
        "whose two commonest degrees are {} apart", whole=True
    ),
    "M_NumberOfCommonPitches": counted("with {} much-used pitch(es)"),
    "M_PitchVariety": counted("that use {} different pitch(es)"),
    "M_PrimaryRegister": Amount("whose mean pitch is {}", pitch, comparing=HEIGHT),
    "M_ImportanceOfBassRegister": portion("notes below G3", "notes"),
    "M_ImportanceOfMiddleRegister": portion("notes from G3 to C5", "notes"),
    "M_ImportanceOfHighRegister": portion("notes above C5", "notes"),
    "M_DominantSpread": counted("whose longest chain of fifths is of {} much-used note(s)"),
    "M_StrongTonalCentres": counted("with {} strong tonal centre(s)"),
}

MOTION: dict[str, Wording] = {
    **{
        f"J_{letter}{name}": portion(f"{way} {said}")
        for letter, way in (("a", "rising"), ("d", "falling"))
        for name, said in _INTERVALS.items()
    },
    "J_ahuge": portion("leaps up beyond an octave"),
    **{name: portion("repeated notes") for name in ("J_prime", "M_RepeatedNotes")},
    **{
        name: size("whose intervals differ in size by {}", whole=True)
        for name in ("A_intrange", "F_i.abs.range")
    },
    **{
        name: size("whose average interval is {}")
        for name in ("F_i.abs.mean", "M_AverageMelodicInterval")
    },
    **{name: _interval_spread() for name in ("A_intdev", "F_i.abs.std")},
    "A_intnorm": index(
        "with more intervals of outlying size",
        "with fewer intervals of outlying size",
        "D'Agostino's D",
    ),
    "F_i.mode": Signed.of(_commonest_move, "up", "down", "whose commonest move is a repetition"),
    "F_i.entropy": index(
        "that favour fewer intervals", "that use more intervals freely", "entropy"
    ),
    "M_MostCommonMelodicInterval": size("whose commonest interval is {}", whole=True),
    "M_DistanceBetweenMostCommonMelodicIntervals": size(
        "whose two commonest intervals are {} different in size", whole=True
    ),
    "M_MostCommonMelodicIntervalPrevalence": share(
        "with {} of their intervals of the commonest size"
    ),
    "M_RelativeStrengthOfMostCommonIntervals": _runner_up("interval"),
    "M_NumberOfCommonMelodicIntervals": counted("with {} much-used interval(s)"),
    "M_AmountOfArpeggiation": portion("broken-chord intervals"),
    "M_ChromaticMotion": portion("semitone steps"),
    "M_StepwiseMotion": portion("steps"),
    "M_MelodicThirds": portion("thirds"),
    "M_MelodicFifths": portion("fifths"),
    "M_MelodicTritones": portion("tritones"),
    "M_MelodicOctaves": portion("octave leaps"),
    "M_DirectionOfMotion": share("that rise in {} of their moves"),
    "M_DurationOfMelodicArcs": Amount("that average {} notes between turning points"),
    "M_SizeOfMelodicArcs": size("that average {} between turning points"),
    "F_h.contour": Words(
        each(
            "that {} as a whole",
            {
                "convex": "rise and then fall",
                "concave": "fall and then rise",
                "ascending": "rise",
                "descending": "fall",
                "horizontal": "stay level",
                "horiz-desc": "stay level and then fall",
                "horiz-asc": "stay level and then rise",
                "asc-horiz": "rise and then stay level",
                "desc-horiz": "fall and then stay level",
            },
        )
    ),
    "F_int.cont.glob.dir": Together(_overall_direction),
    "F_int.cont.grad.mean": Amount("that climb and fall by {} semitones a second"),
    "F_int.cont.grad.std": index(
        "with a steadier slope",
        "with a more changeable slope",
        "spread",
        lambda slope: f"{_SEMITONES(slope)} a second",
    ),
    "F_int.cont.dir.change": share("that reverse direction in {} of their bends"),
    "F_int.contour.class": Words(other=_four_points),
    "F_step.cont.glob.dir": index(
        "that drift less upward or more downward",
        "that drift more upward or less downward",
        "correlation of pitch with time",
    ),
    "F_step.cont.loc.var": index(
        "with less movement for their length",
        "with more movement for their length",
        "local variation",
    ),
    "F_mean.entropy": index(
        "that favour fewer short motifs", "with more varied short motifs", "entropy"
    ),
    "F_mean.productivity": share("with {} of their short motifs heard only once"),
    "F_mean.Simpsons.D": _repetition("Simpson's D"),
    "F_mean.Yules.K": _repetition("Yule's K"),
    "F_mean.Sichels.S": share("with {} of their distinct short motifs heard just twice"),
    "F_mean.Honores.H": index(
        "with a smaller stock of short motifs", "with a richer stock of short motifs", "Honoré's H"
    ),
}

RHYTHM: dict[str, Wording] = {
    **{name: counted("with {} note(s)") for name in ("A_numnotes", "F_len")},
    **{
        name: Amount("with {} note(s) a second", least=0)
        for name in ("F_note.dens", "M_NoteDensity")
    },
    "A_syncop": counted(
        "with {} syncopation(s)",
        special={(0, 0): "with no syncopation", (1, INF): "with some syncopation"},
    ),
    "A_silsignum": counted("with {} rest(s) longer than a sixteenth"),
    "A_ioidev": _onset_spread(_QUARTERS),
    "A_durdev": _length_spread(_QUARTERS),
    "F_d.range": seconds("whose longest and shortest notes are {} apart in length"),
    "F_d.median": _value_in_24ths("whose median note is {}"),
    "F_d.mode": _value_in_24ths("whose commonest note value is {}"),
    "F_d.entropy": index(
        "that favour fewer note values", "with more varied note values", "entropy"
    ),
    "F_d.eq.trans": share("with {} of their notes as long as the next"),
    "F_d.half.trans": share("with {} of their notes half or twice as long as the next"),
    "F_d.dotted.trans": portion("dotted rhythms or snaps", "note pairs"),
    "F_glob.duration": seconds("that last {}"),
    "J_shortestlength": _value("whose basic note value is {}"),
    "J_doublelength": share("with {} of their notes twice the basic value"),
    "J_triplelength": share("with {} of their notes three times the basic value"),
    "J_quadruplelength": share("with {} of their notes four times the basic value"),
    "J_dotted": portion("dotted notes", "notes"),
    "J_triplets": portion("triplets", "notes"),
    "M_StrongestRhythmicPulse": _pulse("strongest"),
    "M_SecondStrongestRhythmicPulse": _pulse("second strongest"),
    "M_HarmonicityOfTwoStrongestRhythmicPulses": Amount(
        "with one main pulse {} times as fast as the other"
    ),
    "M_StrengthOfStrongestRhythmicPulse": index(
        "with a fainter main pulse", "with a more marked main pulse", "strength"
    ),
    "M_StrengthOfSecondStrongestRhythmicPulse": index(
        "with a fainter second pulse", "with a more marked second pulse", "strength"
    ),
    "M_StrengthRatioOfTwoStrongestRhythmicPulses": Amount(
        "whose main pulse is {} times as strong as the second",
        lambda ratio: numbers.number(ratio, 3),
    ),
    "M_CombinedStrengthOfTwoStrongestRhythmicPulses": index(
        "with two fainter main pulses", "with two stronger main pulses", "joint strength"
    ),
    "M_NumberOfStrongPulses": counted("with {} strong pulse(s)"),
    "M_NumberOfModeratePulses": counted("with {} moderate or strong pulse(s)"),
    "M_NumberOfRelativelyStrongPulses": counted("with {} pulse(s) to rival the strongest"),
    "M_RhythmicLooseness": index("with a stricter pulse", "with a looser pulse", "looseness"),
    "M_Polyrhythms": share("with {} of their main pulses at odds with the strongest"),
    "M_RhythmicVariability": index(
        "with a rhythm spread over more pulses",
        "with a rhythm built on fewer pulses",
        "concentration",
    ),
    "M_AverageNoteDuration": seconds("whose average note lasts {}"),
    "M_VariabilityOfNoteDuration": _length_spread(),
    "M_MaximumNoteDuration": seconds("whose longest note lasts {}"),
    "M_MinimumNoteDuration": seconds("whose shortest note lasts {}"),
    "M_StaccatoIncidence": portion("notes shorter than a tenth of a second", "notes"),
    "M_AverageTimeBetweenAttacks": seconds("that average {} from note to note"),
    "M_AverageTimeBetweenAttacksForEachVoice": seconds("that average {} from note to note"),
    "M_VariabilityOfTimeBetweenAttacks": _onset_spread(),
    "M_AverageVariabilityOfTimeBetweenAttacksForEachVoice": _onset_spread(),
}
