"""The public corpora: their manifests, and checksummed downloads into a cache."""

import csv
import io
import os
import threading
import time
import tomllib
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from hashlib import sha256
from itertools import count
from pathlib import Path
from urllib.parse import quote

from musicrules.errors import MusicRulesError, warn
from musicrules.files.atomic import check_output, write_bytes
from musicrules.progress import progress

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the manifests inside the package; a checkout has them beside it.
CORPORA_FOLDER = (
    _PACKAGE / "corpora" if (_PACKAGE / "corpora").is_dir() else _PACKAGE.with_name("corpora")
)
_HOST = "https://raw.githubusercontent.com"
_CONNECTIONS = 4
_BUSY = (429, 503)
_MAX_ATTEMPTS = 6
_MAX_WAIT_SEC = 300  # for one file, in all
_UNREMARKED_SEC = 5


@dataclass(frozen=True)
class Corpus:
    """A public corpus at one commit. ``files`` has (our path, its path at the source, SHA-256)."""

    name: str
    title: str
    credit: str
    terms: str
    repository: str
    commit: str
    files: tuple[tuple[str, str, str], ...]


def public_corpora() -> dict[str, Corpus]:
    """Read the manifests."""
    listed = tomllib.loads((CORPORA_FOLDER / "corpora.toml").read_text("utf-8"))
    return {name: Corpus(name, **facts, files=_files(name)) for name, facts in listed.items()}


def _files(name: str) -> tuple[tuple[str, str, str], ...]:
    rows = csv.DictReader((CORPORA_FOLDER / f"{name}.csv").read_text("utf-8").splitlines())
    return tuple((row["path"], row["source"] or row["path"], row["sha256"]) for row in rows)


def cache_folder() -> Path:
    """``MUSICRULES_CACHE`` if it is set, else the system's usual place."""
    import pooch

    return Path(os.environ.get("MUSICRULES_CACHE") or pooch.os_cache("musicrules")).expanduser()


def download(corpus: Corpus, folder: Path, mirror: str | None = None) -> None:
    """Fetch the files that ``folder`` lacks. A file that is there already is never replaced."""
    base = mirror.rstrip("/") if mirror else f"{_HOST}/{corpus.repository}/{corpus.commit}"
    server = _Server()

    def fetch(path: str, source: str, checksum: str) -> None:
        target, url = folder / path, f"{base}/{quote(source)}"
        if target.exists():
            if sha256(target.read_bytes()).hexdigest() == checksum:
                return
            raise MusicRulesError(
                f"{target} differs from the corpus's file; move it and fetch again"
            )
        check_output(target)
        data = server.get(url)
        if sha256(data).hexdigest() != checksum:
            raise MusicRulesError(f"cannot fetch {url}: wrong checksum")
        write_bytes(target, data)

    with (
        progress(len(corpus.files), f"Fetching {corpus.name}") as advance,
        ThreadPoolExecutor(_CONNECTIONS) as pool,
        closing(server),
    ):
        for _ in pool.map(fetch, *zip(*corpus.files, strict=True)):
            advance()


class _Server:
    """When a server asks one connection to wait, all of them wait."""

    def __init__(self) -> None:
        self._free_at = 0.0
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()

    def get(self, url: str) -> bytes:
        import pooch

        waited = 0.0
        for attempt in count(1):
            while (pause := self._free_at - time.monotonic()) > 0:
                if self._closed.wait(pause):
                    raise CancelledError
            body = io.BytesIO()
            try:
                pooch.HTTPDownloader()(url, body, None)
            except (OSError, ValueError) as error:
                answer = getattr(error, "response", None)
                if answer is None or answer.status_code not in _BUSY or attempt == _MAX_ATTEMPTS:
                    raise MusicRulesError(f"cannot fetch {url}: {error}") from None
                pause = _asked_pause(answer.headers.get("Retry-After", ""), 2.0 ** (attempt - 1))
                waited += pause
                if waited > _MAX_WAIT_SEC:
                    cause = f"the server asks to wait {pause:,.0f} s; fetch again later"
                    raise MusicRulesError(f"cannot fetch {url}: {cause}") from None
                if pause > _UNREMARKED_SEC and self._free_at < time.monotonic():
                    warn(f"the server is busy; waiting {pause:.0f} s")
                self._free_at = max(self._free_at, time.monotonic() + pause)
            else:
                break
        return body.getvalue()


def _asked_pause(retry_after: str, default: float) -> float:
    """Read a number of seconds or a date (RFC 9110, section 10.2.3)."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else default
