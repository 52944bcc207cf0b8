"""Writes docs/reference/commands.md from the same texts that `--help` prints."""

import inspect
import re
import textwrap
from collections.abc import Iterator

import click

from arena.cli import SECTIONS, main
from arena.cli.topics import TOPICS
from manual.lines import WIDTH, item, wrapped

# Click prints a paragraph that begins with this line as it is, and does not wrap it.
_VERBATIM = "\b\n"
# Help is plain text. These parts of it are code, and some would otherwise be read as HTML or as italics.
_CODE = re.compile(
    r"""
      "(?P<quoted>[^"]+)"
    | (?P<bare>
          \barena(?:\ (?:game\ )?(?:COMMANDS|COMMAND)\b(?:\ --[a-z-]+)?|\ --help)
        | (?<![\w-])--[a-z][a-z-]*(?:\ \d+\b|\ hard\b)?
        | [^\s(]*(?:[_@#*<>\\|~$]|house:|://|\w\.(?:py|json|lab|KIND)|\.(?:py|jsonl|html|txt)\b|\(\))
          (?:\S*[^\s.,:;])?
      )
    """.replace("COMMANDS", "|".join(main.commands)),
    re.VERBOSE,
)


def page() -> str:
    root = click.Context(main, info_name="arena")
    blocks = ["# Commands", *_paragraphs(main.help)]
    for title, commands in SECTIONS.items():
        blocks.append(f"**{title}**")
        blocks.append("\n".join(_summary(command) for command in commands))
    for title, text in TOPICS.items():
        blocks += [f"## {title}", *_paragraphs(text)]
    for commands in SECTIONS.values():
        for command in commands:
            blocks += _command(command, root)
    return "\n\n".join(blocks) + "\n"


def _summary(command: click.Command) -> str:
    return item(f"`arena {command.name}`: {_markdown(command.get_short_help_str(WIDTH))}")


def _command(command: click.Command, parent: click.Context) -> Iterator[str]:
    context = click.Context(command, parent, command.name)
    yield f"## {context.command_path}"
    yield _fence(" ".join([context.command_path, *command.collect_usage_pieces(context)]))
    yield from _paragraphs(command.help)
    if options := [one for one in command.params if isinstance(one, click.Option)]:
        yield "Options:"
        yield "\n".join(_option(option, context) for option in options)
    yield from _paragraphs(command.epilog)
    if isinstance(command, click.Group):
        for name in sorted(command.commands):
            yield from _command(command.commands[name], context)


def _option(option: click.Option, context: click.Context) -> str:
    """Click ends an option's help with its default and range in brackets, which become a sentence here."""
    names, help = option.get_help_record(context) or ("", "")
    text, *notes = (part.removesuffix("]") for part in help.split("  ["))
    sentences = [_note(part) for note in notes for part in re.split(r"; (?=\d|required)", note)]
    return item(f"`{names}`: {_markdown(' '.join([text, *sentences]))}")


def _note(note: str) -> str:
    is_range = not note.startswith(("default", "required"))
    return f"Allowed: {note}." if is_range else f"{note[0].upper()}{note[1:]}."


def _paragraphs(text: str | None) -> Iterator[str]:
    for paragraph in filter(None, inspect.cleandoc(text or "").split("\n\n")):
        if not paragraph.startswith(_VERBATIM):
            yield wrapped(_markdown(paragraph))
            continue
        lines = paragraph.removeprefix(_VERBATIM).splitlines()
        if not lines[0].startswith(" ") and lines[0].endswith(":"):
            yield wrapped(_markdown(lines.pop(0)))
        yield _fence(textwrap.dedent("\n".join(lines)))


def _markdown(text: str) -> str:
    return _CODE.sub(lambda found: f"`{found['quoted'] or found['bare']}`", " ".join(text.split()))


def _fence(text: str) -> str:
    return f"```text\n{text}\n```"
