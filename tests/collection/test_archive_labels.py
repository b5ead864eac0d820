import pytest

from musicrules import MusicRulesWarning, check_corpus, feature_table

HEADERS = [
    ("Europa, Mitteleuropa, Deutschland, Hessen", "Ballade, Liebes - Lied"),
    ("Europa,Mitteleuropa,Deutschland", "Tanz; Liebeslied ?"),
    ("Europa; Osteuropa; Polen", "Tanz/ballade"),
    ("Asien", "Arbeitslied"),
]


@pytest.fixture
def book(tmp_path, put):
    tunes = [f"X:{x}\nO:{o}\nR:{r}\nK:C\nCDEF|" for x, (o, r) in enumerate(HEADERS, 1)]
    return put(tmp_path / "book.abc", "\n\n".join(tunes))


def labels(book, **options):
    return feature_table(book, **options)["label"].fillna("").tolist()


def test_one_level_of_a_field(book):
    assert labels(book, label_field="O", label_level=1) == ["Europa"] * 3 + ["Asien"]
    with pytest.warns(MusicRulesWarning, match=r"no label at level 3 .*book.abc#4"):
        assert labels(book, label_field="O", label_level=3) == ["Deutschland"] * 2 + ["Polen", ""]


def test_the_first_wanted_genre_counts(book):
    found = labels(book, label_field="R", label_among="Liebeslied, Ballade")
    assert found == ["Liebeslied", "Liebeslied", "Ballade", "other"]
    with pytest.warns(MusicRulesWarning, match="no tune gets.*Walzer"):
        found = labels(book, label_field="R", label_among=["Tanz", "Walzer"])
    assert found == ["other", "Tanz", "Tanz", "other"]


def test_small_classes_lose_their_label(book):
    options = {"label_field": "O", "label_level": 1, "min_class_size": 3}
    with pytest.warns(MusicRulesWarning, match=r"under 3 tunes.*Asien \(1\)"):
        assert labels(book, **options) == ["Europa"] * 3 + [""]
    assert check_corpus(book, **options).query("finding == 'class_size'")["tunes"].tolist() == [3]
