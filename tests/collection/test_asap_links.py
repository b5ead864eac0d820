import pytest

from musicrules.collection.asap_links import repeats_matches
from musicrules.formats.match.reader import read_match

MATCH = b"""\
info(midiClockUnits,500).
info(midiClockRate,500000).
snote(n1-1,[C,n],4,1:1,0,1/4,0.0,1.0,[])-note(n0,[C,n],4,1000,1400,1400,50).
snote(n2-1,[C,n],4,1:2,0,1/4,1.0,2.0,[])-note(n1,[C,n],4,2000,2400,2400,50).
snote(n3-1,[E,n],4,1:3,0,1/4,2.0,3.0,[])-deletion.
insertion-note(n2,[F,n],4,3000,3400,3400,50).
"""
TABLE = """\
xml_id midi_id track channel pitch onset
n2-1 n1 0 0 60 2.0004
n1-1 n0 0 0 60 0.9998
n3-1 deletion
insertion n2 0 0 65 3.0
""".replace(" ", "\t")


@pytest.mark.parametrize(
    ("old", "new", "repeats"),
    [
        ("", "", True),
        ("\n", "\r\n", True),
        ("2.0004", "3.0", False),
        ("60\t2", "62\t2", False),
        ("n2-1", "n3-1", False),
        ("n2-1", "n1-1", False),
        ("insertion", "n3-1", False),
        ("n1\t0\t0\t60\t2.0004", "deletion", False),
        ("\t", ";", False),
    ],
)
def test_only_an_untouched_table_repeats_its_match_file(old, new, repeats):
    assert repeats_matches(TABLE.replace(old, new).encode(), read_match(MATCH, "a")) is repeats
