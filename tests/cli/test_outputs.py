"""No command harms an input, or a file that is not its output's."""

import inspect
import os
import pkgutil
import shutil
import zipfile
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
import typer

import musicrules
from musicrules import MusicRulesError
from musicrules.cli import commands
from musicrules.cli.app import app
from musicrules.files.atomic import write_text
from musicrules.files.folders import filling

TUNES = "tunes/North/a.mid tunes/South/b.mid tunes/more.zip"
PIECE = "piano/scores/etude.abc piano/takes/etude.mid"

# Each run: its arguments, its outputs with a name that they would take, and all that it reads.
RUNS = [
    ("notes tunes", "-o out.csv", TUNES),
    ("features tunes --labels labels.csv", "-o out.csv", f"{TUNES} labels.csv"),
    ("check tunes --labels labels.csv", "-o out.csv", f"{TUNES} labels.csv"),
    ("motif tunes --intervals 2", "-o out.csv", TUNES),
    ("similar tunes --labels labels.csv", "-o out.csv", f"{TUNES} labels.csv"),
    ("similar tunes --to piano/scores/etude.abc", "-o out.csv", f"{TUNES} piano/scores/etude.abc"),
    ("similar tunes --families", "-o out.csv", TUNES),
    ("convert tunes", "-o out/North/a.mid -o out/converted.csv -o out/.musicrules.json", TUNES),
    (
        "expression piano --annotations ann",
        "-o out.csv --summary out.csv",
        f"{PIECE} ann/etude.csv",
    ),
    ("expression list.csv", "-o out.csv --summary out.csv", f"{PIECE} ann/etude.csv list.csv"),
    ("expression near/match", "-o out.csv", "near/match/etude.match near/scores/etude.krn"),
    (f"align {PIECE} --truth truth.match", "-o out.match -o out.csv", f"{PIECE} truth.match"),
    (f"align {PIECE} --truth links.csv", "-o out.match -o out.csv", f"{PIECE} links.csv"),
    ("align piano", "-o out/etude.alignment.csv -o out/.musicrules.json", PIECE),
    ("align list.csv", "-o out/.musicrules.json", f"{PIECE} list.csv"),
    ("expression saved", "-o out.csv --summary out.csv", f"{PIECE} saved/etude.alignment.csv"),
    ("discover piano", "-o out.json -o out.html -o out/rules.json -o out/beats.parquet", PIECE),
    ("discover tunes --labels labels.csv", "-o out.csv", f"{TUNES} labels.csv"),
    ("discover notes.csv", "-o out.csv -o out/.musicrules.json", "notes.csv"),
    ("rules notes.csv", "-o out.json -o out.csv", "notes.csv"),
    ("rules notes.csv --curve", "-o out.csv", "notes.csv"),
    ("rules notes.csv --cross-validate", "-o out.csv", "notes.csv"),
    ("subgroups tunes.csv", "-o out.json -o out.csv", "tunes.csv"),
    ("subgenres tunes.csv", "-o out.json -o out.csv", "tunes.csv"),
    ("evaluate rules.json notes.csv", "-o out.csv", "rules.json notes.csv"),
    ("predict rules.json notes.csv", "-o out.csv", "rules.json notes.csv"),
    ("predict rules.json piano --melody-corrections fix.csv", "-o out.csv", f"rules.json {PIECE}"),
    ("report rules.json notes.csv --music piano", "-o out.html", f"rules.json notes.csv {PIECE}"),
    (
        "render piano/takes/etude.mid --rules rules.json",
        "-o out.mid -o out.csv",
        "piano/takes/etude.mid rules.json",
    ),
    ("expression piano --melody-corrections fix.csv", "-o out.csv --summary out.csv", "fix.csv"),
    (
        "render piano/scores/etude.abc --rules rules.json --melody-corrections fix.csv",
        "-o out.mid -o out.csv",
        "fix.csv",
    ),
    ("reproduce folk tunes.csv", "-o out/README.md -o out/.musicrules.json", "tunes.csv"),
    ("reproduce widmer near/match", "-o out/README.md", "near/match/etude.match"),
]
READ_NO_FILE = {"demo", "corpus fetch"}


@pytest.fixture(scope="module")
def original(tmp_path_factory, put, midi):
    top = tmp_path_factory.mktemp("original")
    put(top / "tunes/North/a.mid")
    with zipfile.ZipFile(top / "tunes/more.zip", "w") as archive:
        archive.write(put(top / "tunes/South/b.mid"), "East/c.mid")
    put(top / "labels.csv", "file,label\na,x\nb,y\nc,y\n")
    score = put(top / "piano/scores/etude.abc", "X:1\nL:1/4\nK:C\nCDEF|GABA|GFED|CEGC|\n")
    pitches = [60, 62, 64, 65, 67, 69, 71, 69, 67, 65, 64, 62, 60, 64, 67, 60]
    aligned = musicrules.align(score, put(top / "piano/takes/etude.mid", midi(pitches)))
    aligned.save(top / "truth.match")
    aligned.save(top / "links.csv")
    musicrules.align_collection(top / "piano", top / "saved")
    aligned.save(top / "near/match/etude.match")
    put(top / "near/scores/etude.krn", "**kern\n4c\n4d\n4e\n*-\n")
    put(top / "ann/etude.csv", f"id,chord\n{aligned.table['score_id'][0]},I\n")
    put(top / "fix.csv", "bars,melody\n4,no\n")
    put(top / "list.csv", f"score,performance,annotations\n{PIECE.replace(' ', ',')},ann/etude.csv")
    musicrules.write_table(musicrules.expression_table(top / "piano"), top / "notes.csv")
    musicrules.feature_table(top / "tunes", stream_to=top / "tunes.csv")
    rule = musicrules.Rule("staccato", (musicrules.Condition("int_next", ">", 0),))
    musicrules.save_rules(musicrules.RuleSet([rule]), top / "rules.json")
    return top


@pytest.fixture
def project(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "project"))
    return Path.cwd()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def leaves(group, above=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command, f"{name} ")
        else:
            yield above + name, command


def test_every_command_that_writes_and_each_of_its_paths_is_tried():
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    for name, command in leaves(typer.main.get_command(app)):
        tried = {
            w
            for run, outputs, _ in RUNS
            if run.startswith(f"{name} ")
            for w in f"{run} {outputs}".split()
        }
        hints = inspect.signature(command.callback).parameters
        options = (p for p in command.params if p.opts[0].startswith("-"))
        paths = [
            p for p in options if p.name == "output" or "Path" in str(hints[p.name].annotation)
        ]
        for parameter in paths if name not in READ_NO_FILE else ():
            assert tried & set(parameter.opts), f"add {name} {parameter.opts[0]} to RUNS"


@pytest.mark.parametrize(("run", "outputs", "inputs"), RUNS, ids=[run for run, _, _ in RUNS])
def test_each_output_aimed_at_each_input(project, cli, run, outputs, inputs):
    before, words = contents(project), outputs.split()
    for option, name in zip(words[::2], words[1::2], strict=True):
        output = Path(name)
        for aim in inputs.split():
            for link in (os.symlink, os.link):
                output.parent.mkdir(parents=True, exist_ok=True)
                link(project / aim, output)
                result = cli(*run.split(), option, output.parts[0])
                assert result.status == 2, (name, aim, result.err)
                assert output.name in result.err
                assert len(output.parts) > 1 or "also an input" in result.err
                output.unlink()
            assert cli(*run.split(), option, f"{project}/../project/{aim}").status == 2
            assert contents(project) == before, (name, aim)


def test_functions_keep_their_inputs_too(project):
    before = contents(project)
    Path("link.csv").symlink_to("tunes/South/b.mid")
    Path("link.html").symlink_to("piano/takes/etude.mid")
    for call in (
        lambda: musicrules.read_notes("tunes", stream_to="link.csv"),
        lambda: musicrules.feature_table("tunes", stream_to="link.csv"),
        lambda: musicrules.expression_table("list.csv", stream_to="ann/etude.csv"),
        lambda: musicrules.write_report("rules.json", "notes.csv", "link.html"),
        lambda: musicrules.align(*PIECE.split(), truth="truth.match").save("truth.match"),
        lambda: musicrules.render(PIECE.split()[1], "rules.json").save(PIECE.split()[1]),
    ):
        with pytest.raises(MusicRulesError, match="also an input"):
            call()
    assert before.items() <= contents(project).items()
    musicrules.write_table(musicrules.read_table("tunes.csv").head(1), "tunes.csv")
    assert len(pd.read_csv("tunes.csv")) == 1


@pytest.mark.parametrize("summary", ["out.csv", "./x/../out.csv", "out.errors.csv"])
def test_two_outputs_are_two_files(project, cli, summary):
    result = cli("expression", "piano", "-o", "out.csv", "--summary", summary)
    assert result.status == 2
    assert "need different files" in result.err


def test_a_list_of_errors_belongs_to_one_output(project, cli, put):
    bad = put(project / "tunes/bad.mid", "?")
    assert cli("features", "tunes", "-o", "f.csv").status == 1
    listed = Path("f.errors.csv").read_text()
    assert cli("subgroups", "f.csv", "-o", "f.json", "--no-trust").status == 0
    assert cli("notes", "tunes/North", "-o", "f.tsv").status == 0
    assert cli("features", bad, "absent.mid", "-o", "f.csv").status == 2
    assert "f.parquet.errors.csv" in cli("notes", "tunes", "-o", "f.parquet").err
    bad.unlink()
    assert cli("notes", "tunes", "-o", "f.parquet").status == 0
    assert [path.read_text() for path in project.glob("*errors*")] == [listed]


@pytest.mark.parametrize("own", ["file,error\na.mid,a wrong note in bar 3\n", "my notes"])
def test_a_users_file_is_no_list_of_errors(project, cli, put, own):
    put(project / "f.errors.csv", own)
    put(project / "tunes/bad.mid", "?")
    for _ in range(2):
        assert cli("features", "tunes", "-o", "f.csv").status == 1
    assert Path("f.errors.csv").read_text() == own
    assert pd.read_csv("f.csv.errors.csv")["file"].tolist() == ["bad.mid"]


def test_the_first_releases_list_of_errors_is_still_its_outputs(project, cli, put):
    stale = put(project / "tunes.errors.csv", "file,error\nbad.mid,not a MIDI file\n")
    for path in (stale, "tunes.csv"):
        os.utime(path, (1e9, 1e9))
    assert cli("subgroups", "tunes.csv", "-o", "tunes.json", "--no-trust").status == 0
    assert cli("subgroups", "tunes.csv", "-o", "tunes.json", "--no-trust").status == 0
    assert stale.exists()
    assert cli("features", "tunes", "-o", "tunes.csv").status == 0
    assert not stale.exists()


def test_studies_and_the_demo_keep_a_users_files(project, cli, put):
    put(project / "README.md", "# My thesis\n")
    put(project / "demo-folk/features.csv", "mine")
    before = contents(project)
    assert "README.md" in cli("reproduce", "folk", "tunes.csv", "-o", ".").err
    assert "features.csv: demo did not write this" in cli("demo", "-o", ".").err
    assert before.items() <= contents(project).items()


def test_a_filled_folder_replaces_only_its_untouched_files(tmp_path):
    for text in ("first", "second"):
        with filling(tmp_path, "demo"):
            write_text(tmp_path / "a.txt", text)
    (tmp_path / "b.txt").write_text("mine")
    with pytest.raises(MusicRulesError, match=r"b\.txt"), filling(tmp_path, "demo"):
        write_text(tmp_path / "b.txt", "ours")
    (tmp_path / "a.txt").write_text("edited")
    with pytest.raises(MusicRulesError, match=r"a\.txt"), filling(tmp_path, "demo"):
        write_text(tmp_path / "a.txt", "third")
    assert [(tmp_path / name).read_text() for name in ("a.txt", "b.txt")] == ["edited", "mine"]
