import pytest

from musicrules.files.text import decode

TITLES = ["Höök-Olles storpolska", "Bourrée d’Auvergne", "Ça ira", "frå Østerdalen", "Reel"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings_give_the_same_text(encoding):
    for title in TITLES:
        for text in (f"X:1\nT:{title}\nK:G\nGABc d2|efga b2:|\n", f"file,label\na.mid,{title}\n"):
            assert decode(text.encode(encoding), "a") == text


def test_an_old_mac_file_keeps_its_notes():
    assert decode("T:Garçon\rK:G\rGABc|".encode("mac-roman"), "a").endswith("\rK:G\rGABc|")
