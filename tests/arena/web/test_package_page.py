import html
import re
import shlex

from click.testing import CliRunner

from arena.cli import main


def test_the_package_pages_commands_work_in_a_row(browse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r'data-copy="arena ([^"]+)"', browse().get("/package").text)
    new, play, submit = (shlex.split(html.unescape(command)) for command in commands)

    assert CliRunner().invoke(main, new).exit_code == 0
    assert CliRunner().invoke(main, [*play, "--games", "1", "--jobs", "1"]).exit_code == 0
    assert (tmp_path / submit[1]).is_file()
