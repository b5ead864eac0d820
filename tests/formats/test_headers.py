from musicrules.formats.headers import read_header
from musicrules.formats.sources import Blob


def test_musicxml_is_read_as_far_as_its_music():
    text = """<score-partwise><work><work-number>K280</work-number><work-title>Sonata
    in F</work-title></work><movement-number>2</movement-number><movement-title>Adagio
    </movement-title><identification><rights>CC0</rights></identification><part-list><broken"""
    assert read_header(Blob("a.musicxml", text.encode())) == {
        "title": "Sonata in F",
        "catalogue": "K280",
        "movement_number": "2",
        "rights": "CC0",
    }


def test_mei_abc_and_midi():
    mei = """<mei xmlns="http://www.music-encoding.org/ns/mei"><meiHead><fileDesc><titleStmt>
    <title>Air</title><editor>Ann</editor></titleStmt></fileDesc></meiHead><music/></mei>"""
    assert read_header(Blob("a.mei", mei.encode("utf-16"))) == {"title": "Air", "editor": "Ann"}
    abc = b"X:1\nT:Reel\nB:A book\nZ:Bo\nK:C\nCDE|\n"
    assert read_header(Blob("a.abc", abc)) == {"title": "Reel", "source": "A book", "editor": "Bo"}
    assert read_header(Blob("a.mid", b"")) == {}
