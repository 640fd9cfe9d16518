import re
import runpy
from collections import Counter
from pathlib import Path

import pytest
import typer

import loquela
from loquela.cli import app
from loquela.measures.families import FAMILIES, PARTS
from loquela.study.settings import load_settings

ROOT = Path(__file__).parents[1]
COMMANDS = {
    f"{name} {inner}".strip(): command
    for name, group in typer.main.get_command(app).commands.items()
    for inner, command in getattr(group, "commands", {"": group}).items()
}
FUNCTIONS = {f"listen {verb}": f"{verb}_listening" for verb in ("create", "serve", "export")} | {
    f"models {verb}": f"{verb}_models" for verb in ("list", "get")
}


def doc(name):
    return (ROOT / name).read_text("utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", doc(name), re.DOTALL)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    options = [option for parameter in COMMANDS[name].params for option in parameter.opts if option.startswith("--")]
    pages = [text for page in ROOT.glob("docs/*.md") if f"loquela {name}" in (text := doc(page))]
    assert pages
    assert [option for option in options if not any(option in page for page in pages)] == []
    assert callable(getattr(loquela, FUNCTIONS.get(name, name)))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_tables_of_measures_are_current(family):
    page = runpy.run_path(str(ROOT / "scripts/write_measure_tables.py"))["page"]
    assert page(family) == doc(f"docs/measures/{family}.md")


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("docs/python.md", "python")), {})
    assert "Did you mean language?" in capsys.readouterr().out
    assert len(list(tmp_path.glob("grids/*.TextGrid"))) == 16


def test_the_settings_example_is_valid(study):
    (text,) = examples("docs/study-folder.md", "toml")
    assert load_settings(study({"loquela.toml": text})).convention == "salt"


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))]
    assert [link for link in links if not link.exists() and "https:" not in link.parts] == []


def test_the_citation_has_the_version():
    assert f"version: {loquela.__version__}\n" in doc("CITATION.cff")


@pytest.mark.parametrize("name", loquela.__all__)
def test_every_public_name_can_be_had(name):
    assert getattr(loquela, name) is not None


def test_measures_and_parts_have_names_of_their_own():
    names = [measure.name for part in PARTS.values() for measure in part.measures]
    assert [name for name, count in Counter(names).items() if count > 1] == []
