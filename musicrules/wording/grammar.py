"""Put phrases around a subject and what is said of it.

A list of places joined by "and" would read as separate cases ("on the beat and before a rest"), so
phrases are spread over the sentence: before the subject, on it, after the verb, and under "if".
What comes earlier in time is said earlier.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from musicrules.wording.numbers import with_article
from musicrules.wording.phrases import as_clause, as_relative, form_of, listed, without_aside

_REDUCIBLE = re.compile(
    r"^that is (?!an? (?!\w+ (?:above|below))|the |not |neither |one |part |.*\bor )(?=\S+ \S+ )"
)
"""Where "that is" can go unsaid, as in "a note [that is] longer than a beat"."""


def statement(noun: str, phrases: Sequence[str], predicate: str, *, plural: bool) -> str:
    """Say that the rows which the phrases describe do something.

    Examples
    --------
    >>> statement("note", ["in 3/4 time", "dotted *", "before a rest"], "is held", plural=False)
    'In 3/4 time, a dotted note is held before a rest.'
    >>> statement("tune", ["with a coda", "that end low"], "are rare", plural=True)
    'Tunes that end low and have a coda are rare.'
    """
    if plural:
        return sentence(f"{_plural_subject(noun, phrases)} {predicate}")
    subject, others = _subject(noun, phrases)
    opening = [own for own in others if own.startswith("in ") and len(phrases) > 1]
    closing = [own for own in others if own not in opening]
    movable = [own for own in closing if _is_place(own) and not own.startswith("before ")]
    if movable and len(closing) > 1:
        opening.append(min(movable, key=lambda own: not own.startswith("after ")))
        closing.remove(opening[-1])
    return sentence(", ".join([*opening, f"{subject} {predicate}{_circumstances(closing)}"]))


def proportion(
    noun: str, phrases: Sequence[str], cause: str, effect: str, predicate: str, *, plural: bool
) -> str:
    """Say "the higher, the louder" of the rows that the phrases describe.

    ``predicate`` is the effect as a flat rule says it, for a sentence that must name the row first.

    Examples
    --------
    >>> words = "the higher it lies", "the louder it is played", "is played louder"
    >>> proportion("note", ["on the beat"], *words, plural=False)
    'On the beat, the higher a note lies, the louder it is played.'
    >>> proportion("note", ["dotted *"], *words, plural=False)
    'A dotted note is played louder, the higher it lies.'
    """
    if plural:
        among = f"among {_plural_subject(noun, phrases)}, " * bool(phrases)
        return sentence(f"{among}{cause}, {effect}")
    subject, others = _subject(noun, phrases)
    scenes = [own for own in others if own.startswith("in ")]
    setting = _circumstances([own for own in others if own not in scenes]).lstrip(", ")
    if subject == with_article(noun) and (it := re.match(r"(the \w+ )it(s?) ", cause)):
        owner = subject + "'s" * bool(it[2])
        law = f"{it[1]}{owner} {cause[it.end() :]}, {effect}"
    else:
        law = f"{subject} {_comparative(predicate, effect)}, {cause}"
    return sentence(", ".join(filter(None, [*scenes, setting, law])))


def _comparative(predicate: str, effect: str) -> str:
    """Make "is lengthened more" of "the more it is lengthened", unless the predicate compares."""
    found = re.fullmatch(r"the (\w+) it (.*)", effect)
    return f"{found[2]} {found[1]}" if found and found[1] not in predicate.split() else predicate


def with_adverb(predicate: str, adverb: str) -> str:
    """Put an adverb in its place.

    Examples
    --------
    >>> with_adverb("is held", "mostly"), with_adverb("rings on", "more often")
    ('is mostly held', 'more often rings on')
    """
    verb, _, rest = predicate.partition(" ")
    return f"{verb} {adverb} {rest}" if verb in ("is", "are") else f"{adverb} {predicate}"


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _by_form(phrases: Sequence[str]) -> dict[str, list[str]]:
    forms = defaultdict(list)
    for phrase in phrases:
        forms[str(form_of(phrase))].append(phrase)
    return forms


def _subject(noun: str, phrases: Sequence[str]) -> tuple[str, list[str]]:
    """Give the subject, and the phrases that it has no room for."""
    forms = _by_form(phrases)
    if forms["noun"]:
        return forms["noun"][0], [own for own in phrases if own != forms["noun"][0]]
    adjectives = [own for own in forms["adjective"] if " or " not in without_aside(own)][:2]
    wordy = [own for own in forms["adjective"] if own not in adjectives]
    having = [own for own in forms["place"] if _is_had(own)]
    attached = having or (forms["relative"] + wordy)[:2]
    after = _relatives([as_relative(own, plural=False) for own in attached])
    if having:
        after = _with_one_preposition(having)
    elif len(attached) == 1:
        after = _REDUCIBLE.sub("", after)
    subject = with_article(f"{_described(noun, adjectives)} {after}".rstrip())
    return subject, [own for own in phrases if own not in adjectives + attached]


def _described(noun: str, adjectives: Sequence[str]) -> str:
    """Put adjectives before the noun, and their asides after it."""
    parts = [own.partition(" *") for own in adjectives]
    asides = "; ".join(aside[2:-1] for _, _, aside in parts if aside)
    said = f"{', '.join(word for word, _, _ in parts)} {noun}".lstrip()
    return said + f" ({asides})" * bool(asides)


def _is_had(phrase: str) -> bool:
    return phrase.startswith(("with ", "without "))


def _is_place(phrase: str) -> bool:
    return form_of(phrase) == "place" and not _is_had(phrase)


def _relatives(clauses: Sequence[str]) -> str:
    """Join relative clauses, with one "that" for all."""
    verbs = [own.removeprefix("that ") for own in clauses if own.startswith("that ")]
    others = [own for own in clauses if not own.startswith("that ")]
    # After a negation, a second verb could be taken to be negated too.
    verbs.sort(key=lambda own: " not " in own)
    if len(verbs) == 2 and all(own.startswith("is ") and " or " not in own for own in verbs):
        verbs[1] = verbs[1].removeprefix("is ")
    return listed([f"that {listed(verbs)}"] * bool(verbs) + others)


def _circumstances(phrases: list[str]) -> str:
    places = [own for own in phrases if _is_place(own)]
    first = {own.split()[0]: own for own in reversed(places)}
    places = [own for own in places if own in first.values()][:2]
    others = [own for own in phrases if own not in places]
    return f" {', '.join(places)}" * bool(places) + _conditionals(others, "," * bool(places))


def _conditionals(phrases: Sequence[str], comma: str) -> str:
    """Say phrases under "if", "when" and "unless", with a subject that they share only once."""
    exceptions = [own.removeprefix("unless ") for own in phrases if own.startswith("unless ")]
    others = [own for own in phrases if not own.startswith("unless ")]
    had = [own for own in others if own.startswith("with ")]
    merged = [_with_one_preposition(had)] * bool(had) + [own for own in others if own not in had]
    clauses = [as_clause(own, plural=False) for own in merged]
    for at in range(len(clauses) - 1, 0, -1):
        if (start := re.match(r"it |its \w+ is ", clauses[at])) and clauses[at - 1].startswith(
            start[0]
        ):
            clauses[at] = clauses[at][start.end() :]
    word = "when" if all(form_of(own) == "clause" for own in others) else "if"
    said = f"{comma} {word} {listed(clauses)}" * bool(clauses)
    return said + f", unless {listed(exceptions, 'or')}" * bool(exceptions)


def _plural_subject(noun: str, phrases: Sequence[str]) -> str:
    forms = _by_form(phrases)
    having = [own for own in forms["place"] if _is_had(own)]
    places = [own for own in forms["place"] if own not in having]
    relatives = forms["relative"] + forms["noun"] + places[2:]
    if any(not own.startswith("whose ") for own in relatives):
        had = [own for own in having if own.startswith("with ")]
        relatives += [own for own in having if own not in had]
        relatives += [_with_one_preposition(had)] * bool(had)
        having = []
    after = [_with_one_preposition(having)] * bool(having)
    after += [_relatives([as_relative(own, plural=True) for own in relatives])] * bool(relatives)
    if clauses := [own.removeprefix("when ") for own in forms["clause"] if own.startswith("when")]:
        after.append(f"in which {listed(clauses)}")
    where = re.sub(r"^(in .*) in ", r"\1 and ", " ".join(places[:2]))
    words = [_described(f"{noun}s", forms["adjective"]), where, listed(after)]
    exceptions = [own.removeprefix("unless ") for own in forms["clause"] if own.startswith("unl")]
    aside = f" (unless {listed(exceptions, 'or')})" * bool(exceptions)
    return " ".join(filter(None, words)) + aside


def _with_one_preposition(phrases: list[str]) -> str:
    had = [own.removeprefix("with ") for own in phrases if own.startswith("with ")]
    lacked = [own.removeprefix("without ") for own in phrases if own.startswith("without ")]
    said = [f"with {listed(had)}"] * bool(had) + [f"without {listed(lacked, 'or')}"] * bool(lacked)
    return " but ".join(said)
