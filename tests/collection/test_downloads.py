import hashlib
import os
import threading
import time
from email.utils import formatdate
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import musicrules
from musicrules.collection import downloads


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A local server with a two-file corpus named toy, and an empty cache."""
    remote, manifests, requests = tmp_path / "remote", tmp_path / "manifests", []
    remote.mkdir()
    manifests.mkdir()
    (remote / "a b.mid").write_bytes(b"one")
    (remote / "c.xml").write_bytes(b"two")
    one, two = (hashlib.sha256(text).hexdigest() for text in (b"one", b"two"))
    (manifests / "toy.csv").write_text(
        f"path,source,sha256\nmidi/a.mid,a b.mid,{one}\nc.xml,,{two}"
    )
    facts = "\n".join(f'{key} = "its {key}"' for key in ("title", "credit", "terms"))
    (manifests / "corpora.toml").write_text(f'[toy]\n{facts}\nrepository = "r"\ncommit = "c"')
    monkeypatch.setattr(downloads, "CORPORA_FOLDER", manifests)
    monkeypatch.setenv("MUSICRULES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    refusals = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not refusals or self.path != "/c.xml":
                return super().do_GET()
            status, retry_after = refusals.pop(0)
            self.send_response(status)
            if retry_after:
                self.send_header("Retry-After", retry_after)
            return self.end_headers()

        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=remote)) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{running.server_port}"
        monkeypatch.setattr(downloads, "_HOST", url)
        yield SimpleNamespace(url=url, remote=remote, requests=requests, refusals=refusals)
        running.shutdown()


def test_fetch_downloads_once_and_prints_the_folder(server, cli, tmp_path):
    assert not musicrules.list_corpora()["fetched"].item()
    result = cli("corpus", "fetch", "toy", "--mirror", server.url)
    assert (result.status, result.out.strip()) == (0, str(tmp_path / "cache" / "toy"))
    assert "its terms" in result.err
    folder = musicrules.fetch_corpus("TOY", mirror=server.url)
    assert (folder / "midi" / "a.mid").read_bytes() == b"one"
    assert len(server.requests) == 2
    assert "toy (fetched)" in cli("corpus", "list").out


def test_the_default_address_pins_the_commit(server, cli):
    result = cli("corpus", "fetch", "toy")
    assert result.status == 2
    assert "/r/c/a%20b.mid" in result.err


def test_a_wrong_checksum_is_refused_and_leaves_no_file(server, tmp_path):
    (server.remote / "c.xml").write_bytes(b"tampered")
    with pytest.raises(musicrules.MusicRulesError, match="wrong checksum"):
        musicrules.fetch_corpus("toy", mirror=server.url)
    assert not (tmp_path / "cache" / "toy" / "c.xml").exists()


def test_an_edited_file_is_not_replaced(server):
    edited = musicrules.fetch_corpus("toy", mirror=server.url) / "c.xml"
    edited.write_text("my corrections")
    with pytest.raises(musicrules.MusicRulesError, match="differs"):
        musicrules.fetch_corpus("toy", mirror=server.url)
    assert edited.read_text() == "my corrections"


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_no_sooner_than_it_says(server, status):
    server.refusals.append((status, "1"))
    started = time.monotonic()
    assert (musicrules.fetch_corpus("toy", mirror=server.url) / "c.xml").read_bytes() == b"two"
    assert time.monotonic() - started >= 1
    assert server.requests.count("/c.xml") == 2


@pytest.mark.parametrize(
    ("refusal", "requests", "message"),
    [
        ((429, "3600"), 1, "asks to wait 3,600 s"),
        ((503, formatdate(time.time() + 86_400, usegmt=True)), 1, "asks to wait 8"),
        ((429, "0"), 6, "429"),
        ((503, "Sun, 06 Nov 1994 08:49:37 GMT"), 6, "503"),
        ((403, "0"), 1, "403"),
    ],
    ids=["an hour", "tomorrow", "at once", "long ago", "forbidden"],
)
def test_waiting_has_an_end(server, cli, refusal, requests, message):
    server.refusals += [refusal] * 20
    result = cli("corpus", "fetch", "toy", "--mirror", server.url)
    assert (result.status, server.requests.count("/c.xml")) == (2, requests)
    assert message in result.err


def test_fetched_files_have_the_mode_of_any_new_file(server):
    earlier = os.umask(0o027)
    try:
        folder = musicrules.fetch_corpus("toy", mirror=server.url)
    finally:
        os.umask(earlier)
    assert (folder / "c.xml").stat().st_mode & 0o777 == 0o640


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(musicrules.MusicRulesError, match="batik, vienna4x22, asap"):
        musicrules.fetch_corpus("batic")


def test_the_manifests_describe_the_real_corpora(data):
    for name, corpus in downloads.public_corpora().items():
        for path, _, checksum in corpus.files:
            assert hashlib.sha256((data / name / path).read_bytes()).hexdigest() == checksum
