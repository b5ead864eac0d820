"""Put findings in the order in which a musician would want them, and say each only once."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from musicrules.expression.plainness import NOTATION
from musicrules.learn.core.amounts import MINOR
from musicrules.learn.core.rules import Rule, RuleSet

_TOPICS = {
    "tempo": "tempo_ratio relative_tempo tempo_change tempo_arch closing_ritardando",
    "loudness": "velocity_change balance relative_loudness loudness_change loudness_arch",
    "length": "articulation_ratio sounding_ratio",
    "pedal": "pedal pedal_share pedal_changes",
}
_TOPIC_OF = {measure: topic for topic, measures in _TOPICS.items() for measure in measures.split()}
# A rule on these says that the pianist plays what is written, which is true and no news. Nor is it
# news that grace notes, which have no time in the score, upset the timing.
_INSTRUCTIONS = {
    "tempo": {"tempo_mark", *NOTATION},
    "asynchrony_sec": {"arpeggio", *NOTATION},
    "loudness": {"dynamic_level", "dynamic_change", "hairpin", "stress_mark"},
    "length": {"articulation_mark", *NOTATION},
    "pedal": {"pedal_mark"},
}
# These are measured against the note before, so what is done to a note shows reversed on the next:
# the long note after a lengthened short one, and the note after a stressed long one.
_REBOUNDS = {"tempo_ratio": {"span_ratio"}, "velocity_change": {"prev_span_ratio"}}
_ABSENT = ("none", "equal", 0)
CHIEF = ("tempo_ratio", "velocity_change", "articulation_ratio")  # what a listener hears first
_OTHER_MEASURE = 0.7
_GRADED = 0.8  # a flat amount is easier to quote and to hear
_PLAIN_WORDS = 12
_FURTHER_WORD, _FURTHER_WORD_OF_CLASS = 0.93, 0.98
_TOPIC_AGAIN, _MEASURE_AGAIN, _ATTRIBUTE_AGAIN = 0.8, 0.8, 0.85
_SAME_THING = 0.6  # the correlation, note by note, of what two rules predict
_SAME_MARK = 0.15  # less will do if both only say that a mark is obeyed
_MOST_ROWS = 200_000  # enough for such a correlation


def ranked(rules: RuleSet, tables: Mapping[str, pd.DataFrame]) -> list[Rule]:
    """Give the rules with the figure ``rank`` in its order, those with ``same_as``, minor ones."""
    every = [
        replace(r, figures={**r.figures, MINOR: 1}) if _is_rebound(r, rules) else r for r in rules
    ]
    major = (rule for rule in every if MINOR not in rule.figures)
    by_worth = sorted(major, key=lambda rule: (_tier(rule), _worth(rule)), reverse=True)
    originals = dict(_repetitions(by_worth, rules, tables))
    order = _varied({n: rule for n, rule in enumerate(by_worth) if n not in originals})
    rank = {number: place for place, number in enumerate(order, 1)}
    marks = [(number, "rank", place) for number, place in rank.items()]
    marks += [(number, "same_as", rank[first]) for number, first in originals.items()]
    marked = [replace(by_worth[n], figures={**by_worth[n].figures, key: v}) for n, key, v in marks]
    return marked + [rule for rule in every if MINOR in rule.figures]


def _is_rebound(rule: Rule, rules: RuleSet) -> bool:
    """Tell whether a rule only takes back what the measure's other rules did to the note before."""
    rebounds = _REBOUNDS.get(rule.target, set())
    own = (r for r in rules if r.target == rule.target and MINOR not in r.figures)
    has_cause = any(rebounds.isdisjoint(other.term.attributes) for other in own)
    return has_cause and not rebounds.isdisjoint(rule.term.attributes)


def _topic(rule: Rule) -> str:
    return _TOPIC_OF.get(rule.target, rule.target)


def _tier(rule: Rule) -> tuple[bool, bool]:
    return rule.verdict == "solid", not _is_no_news(rule)


def _worth(rule: Rule) -> float:
    """A rule's correlation with its target, less for all that makes it a poorer finding."""
    if counts := rule.counts:
        tp, fp, rows = counts.tp, counts.fp, counts.positives + counts.negatives
        spread = (tp + fp) * (rows - tp - fp) * counts.positives * counts.negatives
        strength = (tp * counts.negatives - fp * counts.positives) / math.sqrt(spread or 1)
    else:
        strength = math.sqrt(rule.figures.get("explained", 0))
    words = max(len(rule.sentence.split()) - _PLAIN_WORDS, 0)
    strength *= (_FURTHER_WORD_OF_CLASS if counts else _FURTHER_WORD) ** words
    return strength * _OTHER_MEASURE ** (rule.target not in CHIEF) * _GRADED ** bool(rule.grading)


def _is_no_news(rule: Rule) -> bool:
    """It tests an instruction, and not merely that there is none."""
    present = (t for t in rule.conditions if t.op != "!=" and t.value not in _ABSENT)
    tested = {rule.per, *(word for test in present for word in (test.attribute, test.value))}
    return not _INSTRUCTIONS.get(_topic(rule), set()).isdisjoint(tested)


def _varied(rules: Mapping[int, Rule]) -> list[int]:
    """Take the best rule next, valuing it less for all that it shares with those before it."""
    waiting, order = dict(rules), []
    worths = {number: _worth(rule) for number, rule in rules.items()}
    said: Counter[tuple[str, str]] = Counter()

    def standing(number: int) -> tuple[int, tuple[bool, bool], float]:
        rule = waiting[number]
        worth = worths[number] * _TOPIC_AGAIN ** said["topic", _topic(rule)]
        worth *= _MEASURE_AGAIN ** said["target", rule.target]
        worth *= _ATTRIBUTE_AGAIN ** max([0, *(said["test", a] for a in rule.term.attributes)])
        turn = said["target", rule.target] if rule.amount is None else 0  # classes take turns
        return -turn, _tier(rule), worth

    while waiting:
        order.append(best := max(waiting, key=standing))
        rule = waiting.pop(best)
        said.update([("topic", _topic(rule)), ("target", rule.target)])
        said.update(("test", name) for name in set(rule.term.attributes))
    return order


def _repetitions(
    by_worth: Sequence[Rule], rules: RuleSet, tables: Mapping[str, pd.DataFrame]
) -> Iterator[tuple[int, int]]:
    """Pair each rule with a better one that says the same of its topic by another measurement."""
    timed = {kind: t for kind, t in tables.items() if {"piece", "onset_quarter"} <= set(t)}
    if not timed:
        return
    name = max(timed, key=lambda kind: len(timed[kind]))
    finest = timed[name] = timed[name].iloc[:: len(timed[name]) // _MOST_ROWS + 1]
    data = {kind: rules.of_kind(kind).encode(frame) for kind, frame in timed.items()}
    rows = {kind: _rows_at(finest, frame) for kind, frame in timed.items()}
    kept: dict[int, np.ndarray] = {}
    for number, rule in enumerate(by_worth):
        if rule.amount is None or rule.kind not in timed:
            continue
        steps = rule.term.steps(data[rule.kind]) * rule.scale.summand(rule.amount)
        changes = np.append(steps, 0)[rows[rule.kind]].astype(np.float32)
        changes -= changes.mean()
        changes /= np.linalg.norm(changes) or 1
        for earlier, others in kept.items():
            if _says_the_same(rule, by_worth[earlier], changes @ others):
                yield number, earlier
                break
        else:
            kept[number] = changes


def _says_the_same(rule: Rule, other: Rule, correlation: float) -> bool:
    if (other.target, other.kind) == (rule.target, rule.kind) or _topic(other) != _topic(rule):
        return False
    likeness = _sense(other) * _sense(rule) * correlation
    return likeness >= (_SAME_MARK if _is_no_news(rule) and _is_no_news(other) else _SAME_THING)


def _sense(rule: Rule) -> int:
    """A longer note is a slower tempo."""
    return -1 if rule.target in ("tempo_ratio", "closing_ritardando") else 1


def _rows_at(moments: pd.DataFrame, spans: pd.DataFrame) -> np.ndarray:
    """Find the row of ``spans`` in which each row of ``moments`` starts; -1 for none."""
    if moments is spans:
        return np.arange(len(spans))
    starts, found = (
        pd.DataFrame({"piece": t["piece"].astype(object), "at": t["onset_quarter"].astype(float)})
        .assign(row=np.arange(len(t)))
        .dropna()
        .sort_values("at")
        for t in (moments, spans)
    )
    merged = pd.merge_asof(starts, found, on="at", by="piece", suffixes=("", "_found"))
    rows = np.full(len(moments), -1)
    rows[merged["row"]] = merged["row_found"].fillna(-1)
    return rows
