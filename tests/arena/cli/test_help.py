"""Every command explains itself, and the manual's page of commands shows that text safely."""

import inspect
import re
import shlex

import click
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.cli.topics import TOPICS
from manual import reference_commands

COMMANDS = {
    **{f"arena {name}": command for name, command in main.commands.items()},
    **{f"arena game {name}": command for name, command in main.commands["game"].commands.items()},
}


def examples_in(text):
    return re.findall(r"^  (arena .+)", inspect.cleandoc(text), re.MULTILINE)


EXAMPLES = sorted(
    {
        example
        for text in (main.help, *TOPICS.values(), *(command.help for command in COMMANDS.values()))
        for example in examples_in(text)
    }
)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_an_example_and_help_for_every_option(name):
    command = COMMANDS[name]

    assert any(example.startswith(name) for example in examples_in(command.help))
    assert [one.name for one in command.params if isinstance(one, click.Option) and not one.help] == []


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_command_accepts_its_example(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("class.csv", "site.zip"):
        (tmp_path / name).touch()
    command, words = main, shlex.split(example.replace("my_cards", "run"))[1:]
    while isinstance(command, click.Group):
        command = command.commands[words.pop(0)]

    command.make_context(example, words)


@pytest.mark.parametrize("name", ["arena", *COMMANDS])
def test_help_fits_a_narrow_terminal(name):
    shown = CliRunner().invoke(main, [*name.split()[1:], "--help"], prog_name="arena").output

    assert [line for line in shown.splitlines() if len(line) > 80] == []


def test_the_shared_topics_follow_the_commands_only_when_help_is_asked_for():
    bare, asked = (CliRunner().invoke(main, words).output for words in ([], ["--help"]))

    assert all(f"\n  {name} " in bare for name in main.commands)
    assert [(f"{title}:" in bare, f"{title}:" in asked) for title in TOPICS] == [(False, True)] * len(TOPICS)


def test_the_page_has_every_command_and_no_accidental_markup():
    page = reference_commands.page()
    prose = re.sub(r"```.*?```|`[^`\n]+`|^#+ |^\*\*[\w ]+\*\*$", "", page, flags=re.DOTALL | re.MULTILINE)

    assert set(re.findall(r"^## (arena .+)", page, re.MULTILINE)) == COMMANDS.keys()
    assert re.findall(r".*[<>*_#`\[\]\\\b].*", prose) == []


def test_the_page_does_not_depend_on_the_machine(monkeypatch):
    page = reference_commands.page()
    for name, value in {"COLUMNS": "40", "ARENA_URL": "https://mine.example", "ARENA_CLOCK": "1+1"}.items():
        monkeypatch.setenv(name, value)

    assert reference_commands.page() == page
