"""Features that users write, each a function of a tune.

Their columns' names start with ``my_``, which makes them attributes in any format of table.
"""

import hashlib
import io
import pickle
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from musicrules.errors import MusicRulesError, some
from musicrules.folk.folk_tune import FolkTune
from musicrules.shortage import raise_if_shortage

OWN_PREFIX = "my_"

Function = Callable[[FolkTune], Any]
Functions = Mapping[str, Function] | Sequence[Function] | Function
Value = float | str | None


@dataclass(frozen=True)
class OwnFeatures:
    """Functions, packed with their code and all that they use, so that any worker can run them.

    The ``digest`` changes with any of that, and with it the keys of a resumable run.
    """

    names: tuple[str, ...]
    digest: str
    packed: bytes = field(repr=False)

    @classmethod
    def pack(cls, given: Functions) -> "OwnFeatures":
        import cloudpickle

        functions = _by_column(given)
        with ExitStack() as ending:
            for module in _users_modules(functions.values()):
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    ending.callback(cloudpickle.unregister_pickle_by_value, module)
            packed = []
            for name, function in functions.items():
                try:
                    packed.append(cloudpickle.dumps(function))
                except Exception as error:  # an object's own pickling may raise anything
                    raise MusicRulesError(
                        f"your feature {name} uses something that cannot be sent to a worker "
                        f"({error}); make or open it inside the function"
                    ) from error
            return cls(tuple(functions), _digest(functions), pickle.dumps(packed))

    def values(self, tune: FolkTune) -> list[Value]:
        functions = _unpacked(self.packed)
        return [_value(*named, tune) for named in zip(self.names, functions, strict=True)]

    def columns(self, rows: Sequence[list[Value]]) -> dict[str, Any]:
        """Turn the tunes' :meth:`values` into columns of numbers or, with any text, of text."""
        columns: dict[str, Any] = {}
        for name, values in zip(self.names, zip(*rows, strict=True), strict=True):
            if any(isinstance(value, str) for value in values):
                columns[name] = [
                    str(v).removesuffix(".0") if isinstance(v, float) else v for v in values
                ]
            else:
                columns[name] = np.array(values, float)
        return columns


def check_given(tested: Iterable[str], given: Functions | None) -> None:
    """Refuse, before any file is read, rules that test a feature whose function is not given."""
    columns = {} if given is None else _by_column(given)
    if lacking := [name for name in tested if name.startswith(OWN_PREFIX) and name not in columns]:
        raise MusicRulesError(
            f"the rules test {some(lacking)}, of your own making; give a table with that column "
            "or, in Python, the function as features="
        )


def refuse_for_tables(given: Functions | None) -> None:
    if given is not None:
        raise MusicRulesError(
            "your own features need the tunes' files, and a table was given; add a column whose "
            f"name starts with {OWN_PREFIX} to it instead"
        )


def _by_column(given: Functions) -> dict[str, Function]:
    listed = given if isinstance(given, Iterable) else [given]
    named = (
        given.items()
        if isinstance(given, Mapping)
        else [(getattr(function, "__name__", ""), function) for function in listed]
    )
    functions = {}
    for name, function in named:
        if not callable(function):
            raise MusicRulesError(f"a feature must be a function of a tune, not {function!r}")
        if not re.fullmatch(r"\w+", str(name)):
            raise MusicRulesError(
                f"a feature needs a name of letters, digits and _, not {name!r}; "
                "give it as in features={'leaps': function}"
            )
        column = OWN_PREFIX + str(name).removeprefix(OWN_PREFIX)
        if column in functions:
            raise MusicRulesError(f"two features are called {column}")
        functions[column] = function
    return functions


def _users_modules(functions: Iterable[Function]) -> list[ModuleType]:
    """Find the modules that lie beside the functions' own, or in the working folder.

    A cluster lacks them, and a worker that stays between calls would keep their old code.
    """
    homes = (sys.modules.get(getattr(f, "func", f).__module__) for f in functions)
    folders = {Path(file).parent for home in homes if (file := getattr(home, "__file__", None))}
    libraries = sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")
    own = {f for f in (*folders, Path.cwd()) if not any(map(f.is_relative_to, libraries))}
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and isinstance(file := vars(module).get("__file__"), str)
        and file.endswith(".py")
        and Path(file).parent in own
        and name == module.__name__ != "__main__"
    ]


def _digest(functions: dict[str, Function]) -> str:
    import cloudpickle

    class Placeless(cloudpickle.Pickler):
        """Leaves out where code stands: a notebook's cells get new file names at each start."""

        def reducer_override(self, thing: Any) -> Any:
            if not isinstance(thing, CodeType):
                return super().reducer_override(thing)
            constants = [
                sorted(map(repr, value)) if isinstance(value, frozenset) else value
                for value in thing.co_consts
            ]
            return list, ([thing.co_code, thing.co_exceptiontable, thing.co_names, constants],)

    stream = io.BytesIO()
    Placeless(stream).dump(functions)
    return hashlib.sha256(stream.getvalue()).hexdigest()


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> list[Function]:
    try:
        return [pickle.loads(function) for function in pickle.loads(packed)]
    except ImportError as error:
        raise MusicRulesError(f"a worker lacks what your features import: {error}") from None


def _value(name: str, function: Function, tune: FolkTune) -> Value:
    try:
        value = function(tune)
    except (Exception, SystemExit) as error:
        if isinstance(error, Exception):
            raise_if_shortage(error)
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        place = f" in line {own[-1].lineno} of {own[-1].name}" if own else ""
        cause = f"{type(error).__name__}: {error}"
        raise MusicRulesError(f"your feature {name} failed{place} ({cause})") from None
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return float(value) if np.isfinite(float(value)) else None
    if value is None or isinstance(value, str):
        return str(value) if value else None
    raise MusicRulesError(
        f"your feature {name} gave a value of type {type(value).__name__}; "
        "it must give one number, text, True, False or None"
    )
