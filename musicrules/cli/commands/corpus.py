"""``musicrules corpus list|fetch``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import musicrules
from musicrules.cli.app import app
from musicrules.cli.options import option, output_option

corpus = typer.Typer(no_args_is_help=True, help="List or fetch public corpora.")
app.add_typer(corpus, name="corpus")


@corpus.command("list")
def list_corpora() -> None:
    """Show the corpora, with their credits and terms."""
    for row in musicrules.list_corpora().itertuples():
        print(f"{row.name}{' (fetched)' * row.fetched}\n  {row.title}")
        print(f"  Credit: {row.credit}\n  Terms: {row.terms}\n  Source: {row.source}")


@corpus.command()
def fetch(
    name: Annotated[str, typer.Argument(help="batik, vienna4x22 or asap.")],
    output: Annotated[Path | None, output_option("DIR", "Put it here, not in the cache.")] = None,
    mirror: Annotated[str | None, option("URL", "A copy of the corpus's repository.")] = None,
) -> None:
    """Download a corpus, check it, and print its folder."""
    folder = musicrules.fetch_corpus(name, folder=output, mirror=mirror)
    facts = musicrules.list_corpora().set_index("name").loc[name.lower()]
    print(f"Credit: {facts['credit']}\nTerms: {facts['terms']}", file=sys.stderr)
    print(folder)
