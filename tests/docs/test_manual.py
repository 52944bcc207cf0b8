"""The manual says what the code does, and the site serves it."""

import re
import subprocess
from functools import cache

import pytest

from arena.cli import main
from arena.course import teams
from arena.web.manual import anchor
from bots.intake import read_upload
from bots.limits import Limits
from manual import reference
from tests.course import import_list
from tests.docs.pages import (
    CHANGELOG,
    CHECKOUT,
    DOCS,
    MANUAL,
    README,
    WRITTEN,
    examples,
    inline,
    listings,
    read,
    tokens_of,
)
from tournaments.play.check import check

MOST_WORDS = 20_000
SOURCE = ("arena", "tournaments", "bots")


@cache
def files_of(*kinds):
    return [path for folder in SOURCE for path in (CHECKOUT / folder).rglob("*") if path.suffix in kinds]


def links_of(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token, _ in inline(page))
    return [target for target in targets if target and not target.startswith("https://")]


def anchors_of(page):
    return [anchor(heading) for heading in re.findall(r"^#+ (.+)", read(page), re.MULTILINE)]


@pytest.mark.parametrize("page", ["authors/start.md", "authors/bots.md"])
def test_its_bot_passes_the_upload_check(sandbox, bundles, page):
    bundle = bundles.add(read_upload("bot.py", listings(page)[0].encode()))

    verdict = check(bundle, bundles.add, sandbox, Limits())

    assert (verdict.fault, verdict.matches) == (None, 2)


def test_the_example_class_list_is_imported_with_its_teams(db):
    (example,) = examples("organisers/course.md", "csv")

    students = import_list(example.text)

    assert [student.section for student in students] == ["Lab A", "Lab A", "Lab B"]
    assert [teams.team_of(student.user).name for student in students] == ["Otters", "Otters", "Larks"]


def test_every_command_line_shown_has_only_real_options():
    text = "\n".join(map(read, (README, CHANGELOG, *MANUAL)))
    lines = re.findall(r"(?:^ *|`)arena ([a-z]+)([^`\n]*)", text, re.MULTILINE)

    assert {name for name, _ in lines} <= main.commands.keys()
    for name, rest in lines:
        command = main.commands[name]
        parameters = getattr(command, "commands", {}).get("".join(rest.split()[:1]), command).params
        options = {option for each in parameters for option in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options | {"--help"}, f"arena {name}{rest}"


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_reference_is_what_the_code_gives(page):
    assert read(f"reference/{page}.md") == reference.text_of(page), "Run: make manual"


@pytest.mark.parametrize("page", [README, CHANGELOG, *MANUAL])
def test_links_lead_somewhere(page):
    for link in links_of(page):
        target, _, heading = link.partition("#")
        path = ((DOCS / page).parent / target if target else DOCS / page).resolve()
        assert path.is_file(), link
        assert not heading or heading in anchors_of(path), link
        # The site serves only the manual.
        assert page not in MANUAL or path.is_relative_to(DOCS.resolve()), link


def test_the_sites_links_to_the_manual_lead_somewhere():
    text = "".join(path.read_text(encoding="utf-8") for path in files_of(".html"))
    links = re.findall(r"{% url 'manual' '([\w/-]+)' %}(?:#([\w-]+))?", text)

    assert len(links) > 10
    assert [(page, at) for page, at in links if at not in ("", *anchors_of(f"{page}.md"))] == []


def test_the_table_of_contents_lists_every_page():
    assert sorted(["README.md", *links_of("README.md")]) == MANUAL


def test_every_picture_is_shown_and_comes_from_the_command():
    shown = {
        link.rpartition("/")[2] for page in (README, *MANUAL) for link in links_of(page) if ".png" in link
    }
    taken = re.findall(r'_take\(\s*"([\w-]+)"', (CHECKOUT / "manual/pictures.py").read_text())

    assert shown == {f"{name}.png" for name in taken} == {path.name for path in DOCS.glob("images/*")}


def test_every_label_in_italics_is_on_the_site():
    """A label begins a text in a template, or a string in the code."""
    files = [path for path in files_of(".html", ".js", ".py") if "migrations" not in path.parts]
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    labels = {
        (page, label.strip())
        for page in WRITTEN
        for token, text in inline(page)
        if token.type == "em_open"
        for label in text.content.split(">")
    }

    assert len(labels) > 50
    assert [
        pair for pair in sorted(labels) if not re.search(rf"[>}},\"'`]\s*{re.escape(pair[1])}", source)
    ] == []


def test_every_file_that_the_contributors_pages_name_exists():
    files = subprocess.check_output(["git", "ls-files"], cwd=CHECKOUT, text=True)
    pages = ["architecture.md", *(page for page in MANUAL if page.startswith("contributors/"))]
    code = {token.content for page in pages for token, _ in inline(page) if token.type == "code_inline"}
    named = {name for name in code if re.fullmatch(r"[a-z_/]+(/|\.py|\.js|\.css)", name)}

    assert len(named) > 30
    assert [name for name in sorted(named) if name not in files] == []


def test_the_manual_stays_short():
    assert sum(len(read(page).split()) for page in WRITTEN) < MOST_WORDS


@pytest.mark.parametrize("page", MANUAL)
def test_the_site_serves_the_page_with_its_links_and_pictures(client, db, page):
    html = client.get(f"/manual/{page.removesuffix('.md')}").text
    article = html.partition("<article")[2].partition("</article>")[0]
    addresses = set(re.findall(r'(?:href|src)="(/[^"#]*)', article))

    assert f'<h1 id="{anchor(tokens_of(page)[1].content)}">' in article
    assert len(addresses) >= len({link.partition("#")[0] for link in links_of(page)} - {""})
    assert {client.get(address).status_code for address in addresses} <= {200}


@pytest.mark.parametrize("name", ["nothing", "authors/start.md", "../README", "..%2Fpyproject.toml"])
def test_the_site_serves_nothing_else_as_the_manual(client, db, name):
    assert client.get(f"/manual/{name}").status_code == 404
