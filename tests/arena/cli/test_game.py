"""The commands for a game's maker, and `arena rules`."""

import shutil
import subprocess
import sys

import pytest

from engines.registry import find_game
from tests.plugins import install_package, with_games


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("My-Game", "small letters"),
        ("../up", "small letters"),
        ("cards_", "does not end"),
        ("run", "installed"),
        ("multi_stacks", "installed"),
        ("spiel_cards", "OpenSpiel"),
        ("random", "module"),
        ("numpy", "module"),
        ("class", "keyword"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(call, tmp_path, name, reason):
    assert reason in call(f"game new {name} folder", 1)
    assert not (tmp_path / "folder").exists()


def test_new_never_overwrites(call, tmp_path):
    assert "pip install --editable ./cards" in call("game new cards")
    (tmp_path / "cards/cards/engine.py").write_text("mine")

    assert "already" in call("game new cards", 1)
    assert "already" in call("game new cards run.py", 1)
    assert "cannot be written" in call("game new cards run.py/inside", 1)
    assert (tmp_path / "cards/cards/engine.py").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_a_new_game_passes_its_tests_and_the_check_and_plays(arena, sandbox, tmp_path, players):
    arena("game new my_cards")
    engine = tmp_path / "my_cards/my_cards/engine.py"
    if players == 3:
        source = engine.read_text().replace("mode = Mode.DUEL", "mode = Mode.FREE_FOR_ALL")
        engine.write_text(source.replace("table_sizes = (2,)", "table_sizes = (3,)"))
    environment = with_games(install_package(tmp_path / "my_cards", tmp_path / "installed"))

    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:django"], cwd=engine.parents[1], check=True
    )
    checked = arena("game check my_cards", **environment)
    assert ("Note" in checked, "all of it" in checked, checked.count(" sees: ")) == (
        False,
        False,
        1 + players,
    )
    assert "house:careful" in arena(f"play house:careful{' house:random' * (players - 1)}", **environment)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["run", "multistacks", "nim", "towers", "liars_dice", "light_cycles"])
def test_our_games_pass_the_check(arena, sandbox, little_games, name):
    said = arena(f"game check {name}", **with_games(little_games))

    assert ("house:random" in said, "the starter" in said, "Note" in said) == (True, True, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("engine.py", "from random", "from rundom", "No module named 'rundom'"),
        ("engine.py", "if seat == 0", "if seat == 1", "forfeit(seat) is a loss"),
        ("engine.py", "rng.randrange(20, 40)", "20 + hash('nim') % 20", "another process"),
        ("starter.py", "[-1]", "[9]", "the starter"),
        ("house/random.py", "from bots", "import little_games.nim.starter\nfrom bots", "house:random"),
        ("pages/crib.html", "<dt>", "{% if %}", "crib.html"),
    ],
)
def test_the_check_names_what_is_broken(arena, sandbox, little_games, tmp_path, file, old, new, named):
    path = shutil.copytree(little_games, tmp_path / "games") / "little_games/nim" / file
    path.write_text(path.read_text().replace(old, new))

    assert named in arena("game check nim", 1, **with_games(tmp_path / "games"))


def test_the_check_of_an_unknown_game_lists_the_games(call):
    assert "run, multistacks" in call("game check chess", 1)


def test_rules_are_plain_text_and_need_no_site(arena, tmp_path):
    said = arena("rules run", ARENA_DATA=str(tmp_path / "data"))

    for words in ("1. You must place", "Rules that this site decided", "5 random actions"):
        assert words in " ".join(said.split())
    assert not {"<", "{"} & set(said)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.py", "stacks.py"]


@pytest.fixture
def rules_page(tmp_path, monkeypatch):
    (tmp_path / "own_pages").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(find_game("run"), "pages", "own_pages")
    return tmp_path / "own_pages/rules.html"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>a &lt; <b>b</b>\n c</p><p>d</p>", "a < b c\n\nd"),
        ("<ol><li><p>a</p><li>b<ul><li>c</ul><li>d</ol>", "1. a\n\n2. b\n\n- c\n\n3. d"),
        ("<table><tr><th>a<th>b<tr><td>1<td>2</table>", "a | b\n1 | 2"),
        ("<pre>a  b\n c</pre>", "    a  b\n     c"),
        ("{% load static %}<img src='{% static 'a.png' %}'><style>p {}</style>{{ game.name }}\a", r"run\x07"),
    ],
)
def test_markup_becomes_text(call, rules_page, markup, text):
    rules_page.write_text(markup)

    assert call("rules run") == f"Run\n===\n\n{text}\n"


def test_a_game_with_no_rules_page_prints_its_summary(call, rules_page):
    assert find_game("run").summary in call("rules run")


@pytest.mark.parametrize(
    "markup", [b"{% if %}", b'{% load pages %}{% diagram game "nonsense" %}', b"caf\xe9"]
)
def test_a_broken_template_is_named(call, rules_page, markup):
    rules_page.write_bytes(markup)

    assert "rules.html is broken" in call("rules run", 1)
