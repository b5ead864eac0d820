"""The public corpora: their manifests, and checksummed downloads into a cache."""

import csv
import os
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from musicrules.errors import MusicRulesError
from musicrules.progress import progress

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the manifests inside the package; a checkout has them beside it.
CORPORA_FOLDER = (
    _PACKAGE / "corpora" if (_PACKAGE / "corpora").is_dir() else _PACKAGE.with_name("corpora")
)
_HOST = "https://raw.githubusercontent.com"
_CONNECTIONS = 4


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
    import pooch

    base = mirror.rstrip("/") if mirror else f"{_HOST}/{corpus.repository}/{corpus.commit}"
    pooch.get_logger().setLevel("WARNING")

    def fetch(path: str, source: str, checksum: str) -> None:
        target, url = folder / path, f"{base}/{quote(source)}"
        if target.exists() and pooch.file_hash(str(target)) != checksum:
            raise MusicRulesError(
                f"{target} differs from the corpus's file; move it and fetch again"
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            pooch.retrieve(url, checksum, fname=target.name, path=target.parent)
        except (OSError, ValueError) as error:
            cause = "wrong checksum" if "SHA256 hash" in str(error) else str(error)
            raise MusicRulesError(f"cannot fetch {url}: {cause}") from None

    with (
        progress(len(corpus.files), f"Fetching {corpus.name}") as advance,
        ThreadPoolExecutor(_CONNECTIONS) as pool,
    ):
        for _ in pool.map(fetch, *zip(*corpus.files, strict=True)):
            advance()
