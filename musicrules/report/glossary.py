"""The terms that a report explains in place."""

import re
from typing import NamedTuple

from markupsafe import Markup

from musicrules.learn.core import habits
from musicrules.learn.core.figures import FIGURES
from musicrules.learn.core.rules import RuleSet

_WORDS = {
    "solid": "Chance does not explain it, it comes back when parts of the material are left out, "
    "and it holds on what the search did not see.",
    "tentative": "Chance hardly explains it, but other samples gave a different rule, or what the "
    "search did not see has not confirmed it. Check it before you rely on it.",
    "chance": "A search often finds as strong a rule where there is nothing to find.",
    "95% interval": "The range in brackets after an amount: where it would lie with other music "
    "of this kind, 95 times in 100.",
    "amount": "How much a rule adds, or for a ratio multiplies by, when the other rules of its "
    "measurement are allowed for. The pictures show it alone, so their sizes may differ.",
    "velocity": "How fast a key goes down, and so how loud the note is, on MIDI's scale from 1 "
    "to 127. One step of dynamics, as from p to mp, is very roughly 10 to 15.",
    "pass": "Which time through: pass 2 is the repeat.",
    "fold": "The search is run again several times, each time without one part of the material, "
    "on which its rules are then tried. Each such run is a fold.",
    "baseline": "What is predicted where no rule applies.",
    "correlation": "How closely predictions follow the measurements, from 0 (not at all) to 1.",
    "skip": "An interval of a third or a fourth: more than a step, and less than a leap.",
    "final": "A tune's last note, from which its degrees are counted.",
    "cents": "Hundredths of a semitone. A fifth on the piano has 700, and a major third 400.",
    "motif": "A short run of degrees, intervals or note lengths.",
    "convex": "A contour that rises and then falls.",
    "concave": "A contour that falls and then rises.",
    "equal-longer": "The previous note is as long as this one, and the next is longer. In such a "
    "pair, the first word is always for the previous note and the second for the next.",
    "H and L": "High and low: above the attribute's mean over all rows, or not.",
}
_OF_TUNES, _OF_PLAYING = ("final", "cents", "motif"), ("velocity", "pass", "equal-longer")
_IN_PROSE = re.compile(
    r"\b(velocity|pass(?= \d)|fold(?=s?\b)|motif|(?<=the )final(?! [a-z]*(?:note|bar|cadence))"
    r"|cents|skip|convex|concave)(s?)\b([.,;:]?)"
)
_PAIR = re.compile(r"(shorter|equal|longer)-(shorter|equal|longer)")


class Term(NamedTuple):
    anchor: str
    name: str
    meaning: str


class Glossary:
    """Plain words, figures and attributes, each by its name."""

    def __init__(self, rules: RuleSet, *, is_comparison: bool, is_played: bool) -> None:
        foreign = _OF_TUNES if is_played else _OF_PLAYING
        words = {name: meaning for name, meaning in _WORDS.items() if name not in foreign}
        if is_comparison:
            words |= {name: sense.capitalize() for name, sense in habits.VERDICTS.items()}
            words["amount"] = "How far the group lies from the others."
        columns = {}
        for name in sorted(rules.attributes):
            meaning = rules.meanings.get(name, "a column of the table").rstrip(",")
            if name in rules.thresholds:
                meaning += f"; H is above {str(rules.thresholds[name]).removesuffix('.0')}"
            columns[name] = f"{meaning[:1].upper()}{meaning[1:]}."
        figures = {figure.name: figure.meaning for figure in FIGURES}
        self.words, self.figures, self.columns = (
            {name: Term(f"{kind}-{at}", name, terms[name]) for at, name in enumerate(terms, 1)}
            for kind, terms in (("word", words), ("figure", figures), ("attribute", columns))
        )

    @staticmethod
    def button(term: Term, text: str | None = None) -> Markup:
        """Make the text a button that shows the term's meaning."""
        form = Markup('<button type="button" class="term" title="{}">{}</button>')
        return form.format(term.meaning, term.name if text is None else text)

    def word(self, name: str, text: str | None = None) -> Markup:
        """The same for a plain word; one that is not known stays text."""
        known = self.words.get(name)
        return self.button(known, text) if known else Markup.escape(text or name)

    def value(self, text: str) -> Markup:
        """Explain a condition's value, if it is a code."""
        code = (
            "H and L" if text in ("H", "L") else "equal-longer" if _PAIR.fullmatch(text) else text
        )
        return self.word(code, text)

    def prose(self, text: str) -> Markup:
        """Escape a text, and make buttons of the terms in it."""
        parts = _IN_PROSE.split(text)
        terms = zip(*(parts[start::4] for start in range(1, 5)), strict=True)
        unbroken = Markup('<span class="unbroken">{}{}</span>{}')  # or a line starts with a comma
        after = (unbroken.format(self.word(n, n + s), stop, rest) for n, s, stop, rest in terms)
        return Markup("").join([parts[0], *after])
