"""The kinds of number that many features of tunes are."""

from collections.abc import Callable
from functools import partial

from musicrules.theory.names import interval
from musicrules.wording import attributes, numbers
from musicrules.wording.attributes import Amount, Comparing, Tests, Together, Words
from musicrules.wording.glossed import Glossed

LIMITED = Comparing("at most {}", "under {}", "at least {}", "over {}")
_RARE = 0.1

share = partial(attributes.share, comparing=LIMITED)


def portion(things: str, whole: str = "intervals") -> Glossed:
    """Word the share of some intervals or notes among all."""
    exact = share(
        f"with {things} making up {{}} of {whole}",
        f"with no {things}",
        f"with {things}",
        more=f"the more {things} they have",
        per="from none to all",
    )
    at_least = {0: "", 1e-9: f"with some {things}", _RARE: f"with frequent {things}"}
    at_most = {0: "", _RARE: f"with few {things}", 0.5: f"with fewer {things}"}
    return Glossed(exact, "^with .* making up ", at_least, at_most, None)


def size(template: str, *, whole: bool = False) -> Amount:
    """Word an interval in semitones, by name if it is ``whole``."""
    step = 1 if whole else None
    return Amount(template, interval, step=step, least=0, per="a semitone")


def seconds(template: str) -> Amount:
    return Amount(template, unit("second"), least=0, comparing=LIMITED, per="a second")


def unit(name: str) -> Callable[[float], str]:
    return lambda value: f"{numbers.number(value)} {numbers.counted(name, value)}"


def index(low: str, high: str, name: str, say: Callable[[float], str] = numbers.number) -> Together:
    """Word a statistic that has no unit by how its lower and higher values compare."""

    def speak(tests: Tests) -> list[str]:
        (allowed,) = tests.values()
        signs = {op[0] for op, _ in allowed}
        template = f"whose {name} is {{}}"
        if signs in ({"<"}, {">"}):
            template = f"{high if signs == {'>'} else low} ({name} {{}})"
        return Amount(template, say, comparing=LIMITED).say(tests, plural=True)

    return Together(speak)


def flag(yes: str, no: str) -> Together:
    """Word a feature that is 0 or 1, whether it is tested as a number or as a word."""
    words = Words({"0": no, "1": yes})

    def speak(tests: Tests) -> list[str]:
        (allowed,) = tests.values()
        return words.say_values([*map(str, allowed.among((0, 1)))], plural=True)

    return Together(speak)
