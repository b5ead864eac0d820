"""The sizes of microtonal accidentals, by their names in MusicXML.

Turkish music divides the octave into 53 commas, and gives the common signs other sizes (the
system of Arel, Ezgi and Uzdilek). Turkish folk music writes the number of commas beside the sign.
"""

COMMA = 12 / 53
"""In semitones."""

TURKISH_COMMAS = {
    "slash-quarter-sharp": 5,
    "slash-sharp": 8,
    "slash-flat": -4,
    "double-slash-flat": -8,
    **{f"sharp-{commas}": commas for commas in (1, 2, 3, 5)},
    **{f"flat-{commas}": -commas for commas in (1, 2, 3, 4)},
}
"""The signs that only Turkish music has."""

COMMAS = {"quarter-sharp": 1, "sharp": 4, "quarter-flat": -1, "flat": -5, **TURKISH_COMMAS}
"""Every sign of a Turkish score."""

MICROTONES = {
    name: semitones
    for names, semitones in {
        "flat-flat-down": -2.5,
        "three-quarters-flat flat-down flat-flat-up": -1.5,
        "quarter-flat natural-down flat-up arrow-down koron": -0.5,
        "quarter-sharp natural-up sharp-down arrow-up sori": 0.5,
        "three-quarters-sharp sharp-up double-sharp-down": 1.5,
        "double-sharp-up": 2.5,
    }.items()
    for name in names.split()
} | {name: commas * COMMA for name, commas in TURKISH_COMMAS.items()}
"""The semitones of each microtonal sign in any other score."""
