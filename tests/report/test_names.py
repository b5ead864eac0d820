import pandas as pd

from musicrules.report.names import Name, work_names


def score(path, title, catalogue="", movement=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f"<score-partwise><work><work-number>{catalogue}</work-number><work-title>{title}"
        f"</work-title></work><movement-number>{movement}</movement-number></score-partwise>"
    )
    return str(path)


def test_a_piece_goes_by_its_heading_unless_that_does_not_tell_it_from_the_others(tmp_path):
    files = {
        "a": score(tmp_path / "a.xml", "Sonata in F", "KV280", "2"),
        "b": score(tmp_path / "b.xml", "Berceuse"),
        "first_one": score(tmp_path / "c.xml", "Untitled"),
        "second_one": score(tmp_path / "d.xml", "Untitled"),
        "Miroirs/3": score(tmp_path / "3" / "score.xml", "Left over from another file"),
        "op10_no3": str(tmp_path / "moved.xml"),
    }
    names = work_names(pd.DataFrame({"score_file": files.values()}), list(files))
    assert list(names.values()) == [
        Name("K. 280, ii", "Sonata in F"),
        *map(Name, ["Berceuse", "First one", "Second one", "Miroirs no. 3", "Op. 10 no. 3"]),
    ]


def test_a_tables_own_titles_lead_and_several_composers_are_named():
    table = pd.DataFrame(
        {
            "title": ["Moonlight Sonata", None, None],
            "movement": [3, None, None],
            "composer": ["Beethoven, L. van", "F. Chopin (1810-1849)", "Bach"],
        }
    )
    names = work_names(table, ["x", "berceuse", "Bach/bwv_846"])
    assert [name.short for name in names.values()] == [
        "Beethoven, Moonlight Sonata, iii",
        "Chopin, Berceuse",
        "Bach, BWV 846",
    ]
