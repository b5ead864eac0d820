"""List and fetch the public corpora."""

import os
from pathlib import Path

import pandas as pd

from musicrules.collection.downloads import cache_folder, download, public_corpora
from musicrules.errors import MusicRulesError


def list_corpora() -> pd.DataFrame:
    """List the corpora that :func:`fetch_corpus` knows, with their credits and terms.

    Examples
    --------
    >>> list_corpora()["name"].tolist()
    ['batik', 'vienna4x22', 'asap']
    """
    cache = cache_folder()
    return pd.DataFrame(
        {
            "name": name,
            "title": corpus.title,
            "credit": corpus.credit,
            "terms": corpus.terms,
            "source": f"https://github.com/{corpus.repository}/tree/{corpus.commit}",
            "files": len(corpus.files),
            "fetched": all((cache / name / path).exists() for path, _, _ in corpus.files),
        }
        for name, corpus in public_corpora().items()
    )


def fetch_corpus(
    name: str, *, folder: str | os.PathLike[str] | None = None, mirror: str | None = None
) -> Path:
    """Download a public corpus once, check every file's checksum, and return its folder.

    Parameters
    ----------
    name : {"batik", "vienna4x22", "asap"}
    folder : path, optional
        Where the files go. The default is ``NAME`` in the cache, which the environment variable
        ``MUSICRULES_CACHE`` can move.
    mirror : str, optional
        The address of a copy of the corpus's repository, in place of GitHub.
    """
    corpora = public_corpora()
    if name.lower() not in corpora:
        raise MusicRulesError(f"no corpus is named {name!r}; choose from {', '.join(corpora)}")
    corpus = corpora[name.lower()]
    home = Path(folder).expanduser() if folder else cache_folder() / corpus.name
    download(corpus, home, mirror)
    return home
