import pandas as pd

import musicrules


def notes(leads_ms):
    rows = [
        {"piece": work, "work": work, "onset_quarter": n, "int_next": n % 5, "asynchrony_sec": s}
        for work, lead in zip("abcde", leads_ms, strict=True)
        for n, s in enumerate([-lead / 1000 - 0.001, -lead / 1000 + 0.001] * 10)
    ]
    return pd.DataFrame(rows)


def test_a_lead_of_the_melody_is_said_with_the_interval_of_the_works_means():
    # The mean is 20, its standard error 1.41, and Student's t for 4 degrees of freedom 2.776.
    assert musicrules.discover(notes([16, 18, 20, 22, 24])).throughout == [
        "The melody is struck before the accompaniment, by about 20 ms (16 to 24), in all 5 pieces."
    ]


def test_works_that_disagree_show_no_manner():
    assert musicrules.discover(notes([-30, 18, 20, -5, 24])).throughout == []
