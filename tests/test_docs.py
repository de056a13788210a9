"""The manual's commands run, its links lead somewhere, and it names every option."""

import re
import shlex
import shutil

import pytest

from app.main import main
from core.functions.laws import LAWS
from resources import FOLDER
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page: page.read_text(encoding="utf-8") for page in PAGES}
COMMANDS = re.findall(r"^(?:basisfit|python3 run\.py) (fit .*)", "".join(TEXT.values()), re.M)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_runs(command, tmp_path, monkeypatch, capsys, qapp):
    shutil.copytree(FOLDER / "examples", tmp_path, dirs_exist_ok=True)
    shutil.copytree(FOLDER / "examples", tmp_path / "resources" / "examples")
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command, comments=True)) == 0
    assert not capsys.readouterr().err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, heading in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", TEXT[page]):
        target = (page.parent / name).resolve()
        assert target.exists()
        if heading:
            assert re.search(f"^#+ {heading.replace('-', '.')}$", TEXT[target], re.M | re.I)


def test_every_option_is_documented(capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    assert options == set(re.findall(r"--[a-z][a-z-]*", TEXT[ROOT / "docs" / "command-line.md"]))


def test_every_law_is_listed_with_its_formula():
    rows = (f"| {law.name} | `{law.text(law.usual_degree)}` |" for law in LAWS.values())
    assert all(row in TEXT[ROOT / "docs" / "laws.md"] for row in rows)
