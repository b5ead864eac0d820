import pytest

from musicrules.files.text import decode

TITLES = ["Höök-Olles storpolska", "Bourrée d’Auvergne", "Ça ira", "frå Østerdalen", "Reel"]
TITLES += ["café", "Éire", "España", "“Reel”", "5 €", "20°", ""]
FILES = [
    "X:1\nT:{}\nK:G\nGABc d2|efga b2:|\n",
    "file,label\na.mid,{}\n",
    "{}",
    "x,1\n" * 9000 + "{}",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings_give_the_same_text(encoding):
    for text in (file.format(title) for title in TITLES for file in FILES):
        assert decode(text.encode(encoding)) == text


def test_an_old_mac_file_keeps_its_notes():
    assert decode("T:Garçon\rK:G\rGABc|".encode("mac-roman")) == "T:Garçon\rK:G\rGABc|"


def test_no_accent_becomes_a_control_character():
    assert decode("Grüne Heide".encode("cp437")).isprintable()
    assert all(decode(bytes([97, byte])).isprintable() for byte in range(0x80, 0xA0))
