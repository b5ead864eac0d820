"""Tunes in a musician's terms: pitch against the final, time against the beat.

Pitch
-----
A *place* names a note by its step from the final, from ``more than an octave below`` through
``fourth below``, ``final`` and ``fifth above`` to ``more than an octave above``. A tritone above
counts as a fourth. A quarter tone counts as the semitone below it. Shares of time leave out the
rests.

final
    ``tonic`` if the tune ends on its tonic, or else the interval from the tonic up to the final.
mode
    ``major``, ``mixolydian``, ``lydian``, ``dorian``, ``minor``, ``phrygian``, ``locrian`` or
    ``hijaz``; see below.
scale
    The degrees with at least 1% of the time: ``do pentatonic`` (or ``re``, ``mi``, ``sol``, ``la``,
    by the tonic), ``four notes or fewer``, ``five notes with a semitone``, ``hexatonic``,
    ``diatonic``, ``seven notes, not diatonic`` or ``more than seven notes``.
share_final, share_minor_second, share_major_second, share_minor_third, share_major_third,
share_fourth, share_tritone, share_fifth, share_minor_sixth, share_major_sixth, share_minor_seventh,
share_major_seventh
    The share of time nearest to that interval above the final, in any octave. They add up to 1.
share_neutral_second, share_neutral_third, share_neutral_sixth, share_neutral_seventh
    The share of time less than 25 cents from 150, 350, 850 and 1,050 cents above the final.
share_pentatonic
    The share of time on the pentatonic scale without semitones that holds most of it.
share_microtones
    The share of time that lies 8 cents or more off the semitones from the final.
second_cents, third_cents, fourth_cents, fifth_cents, sixth_cents, seventh_cents
    The intonation of that degree: the size in which it sounds longest. A semitone has 100 cents and
    a Turkish comma 23, so a Western third is 300 or 400, and that of Rast about 380. Missing if the
    degree is not used.
ambitus
    The semitones from the lowest note to the highest.
lowest_note, highest_note
    In semitones above the final. An authentic tune has about 0 and 12, a plagal one -5 and 7.
tessitura
    The mean pitch over time, in semitones above the final.
opening_note
    The place of the first note.
opening_tessitura, opening_centre
    The mean pitch of the opening, and the place with most of its time. The opening is the first
    tenth of the notes, and at least eight. It shows whether a makam starts low, in the middle or
    high.
dominant
    The reciting tone: the place with most time, other than the final itself.
direction
    The *shape* of the mean pitches of the first, second and last third of the notes.
final_approach
    The place from which the final is reached for the last time.
semitones, wide_leaps
    The shares of intervals from 50 to 125 cents, and of those over 750: a sixth or more.
falls, turns
    A *move* is an interval of 50 cents or more. The share of moves that go down, and of pairs of
    successive moves that change direction.
broken_chords
    The share of those pairs that go the same way, each by a third or a fourth.
repeated_notes, steps, thirds, leaps
    The shares of intervals under 50 cents, up to 250, up to 450, and larger.

The shape of three pitches is an ``arch`` if the middle one is at least a semitone above both
others, and a ``valley`` if as far below. Otherwise it is ``descending`` or ``ascending`` if the
ends are a semitone or more apart, and else ``level``.

Tonic and mode
--------------
The tonic is the degree that best fits the notes of the whole tune, its opening, the close of each
half, the lowest note, and those reached by a fourth up or a fifth down. A held last note counts for
more than a short one, which may lead back to the start. The weights were fitted to dance tunes and
songs, mostly Western, and the key signature is not read. If 5% of the notes or more are microtones,
the final is the tonic. For makams, use the shares and the intonations: ``mode`` only gives the
nearest of its eight.

The commoner form of each degree above the tonic decides the mode, in this order.

major third
    ``hijaz`` with a minor second, ``mixolydian`` with a minor seventh, ``lydian`` if the raised
    fourth has over twice the time of the perfect one, else ``major``.
minor third
    ``phrygian`` with a minor second (``locrian`` if the fifth is diminished too), ``dorian`` if the
    major sixth has over four times the time of the minor sixth and the leading note together, else
    ``minor``.
no third
    The seventh stands in for it. Without both, the mode is missing.

So a gapped scale that could be minor or dorian is called minor, and ``scale`` shows the gap.

Metre and rhythm
----------------
These describe the metre that most notes are in. A note's *span* lasts until the next note starts.

metre
    ``duple``, ``triple``, ``compound duple``, ``compound triple``, ``compound quadruple``, a
    grouping such as ``2+2+3``, ``free``, ``one beat``, or for a long cycle ``bars of 28 beats`` and
    the like.
metre_kind
    ``simple``, ``compound``, or ``additive`` if the beats are unequal. Missing in free metre.
metre_change
    ``constant`` or ``changing``.
upbeat
    The notes before the first downbeat: ``none``, ``one note``, ``two notes`` or ``three notes or
    more``; ``most of a bar`` if they fill over two thirds of one.
ending
    Whether the last note starts ``on the downbeat`` or ``after the downbeat``.
beat_rhythm, bar_rhythm
    The commonest pattern of onsets in a beat and in a bar, as in ``three even notes`` or
    ``long-short-short``. It is ``off the beat`` if it opens with a rest or a held note.
notes_per_beat
    The mean number of notes to a beat, up to the start of the last.
even_notes, dotted_rhythms
    The shares of pairs of successive spans in the ratios 1:1 and 3:1, without the last note.
snaps
    The share in the ratio 1:3 whose short note is on the stronger place.
rhythmic_contrast
    The mean difference between successive spans, as a percentage of their mean. This is the nPVI of
    Patel and Daniele (2003): 0 for even notes, 100 for dotted ones throughout.
triplets
    The share of spans that are triplet values.
syncopation
    The share of notes that start off the beat and still sound after the next beat, or that hold
    over a stronger place than those on which they start and end, as in short-long-short.

If a signature of 5, 7, 9 or another number up to 15 does not state its groups, they are the twos
and threes on which notes most often start, a long note counting twice. That can be wrong: state the
groups where you know them.

Phrases, form and words
-----------------------
phrase_notes
    The mean number of notes in a phrase.
phrase_bars
    The commonest length of a phrase, in whole bars.
phrase_contour, first_contour, last_contour
    The shape of a phrase's first note, the mean of its inner notes and its last note: the
    commonest, the first phrase's and the last phrase's.
first_cadence, middle_cadence, penultimate_cadence
    The place of the note that ends the first phrase, the one that ends nearest to the tune's
    middle, and the last but one.
cadences_on_final
    The share of phrases before the last that end on the final, in any octave.
form
    Letters such as ``AABB``, or ``more than eight parts``.
notes_per_syllable
    The sung notes divided by the syllables. A syllable lasts until the next one or a rest, and the
    last one to the end of its phrase.

Phrases are those that the file states, if they hold half of its notes or more. Otherwise they are
found, with 3 to 32 notes each, from long notes, rests, leaps, returns of the opening and regular
lengths. A long tune that divides evenly, as dance tunes do, gets regular phrases of about 9 to 18
notes.

Up to six phrases are lettered one by one. A longer tune is lettered by its strains, if those that
are played twice running fill half of it, and otherwise by its phrases in twos, fours and so on. Two
parts share a letter if they are on the same pitch for 70% of the time, so a first and a second
ending do not tell them apart.
"""
