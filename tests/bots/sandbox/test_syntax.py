"""The advice under a syntax error."""

import sys

import pytest

from bots.sandbox.inside.explain import diagnose


def advice_for(source, tmp_path):
    """Empty if this Python accepts the source."""
    try:
        compile(source, str(tmp_path / "bot.py"), "exec")
    except SyntaxError as error:
        return diagnose(error, str(tmp_path)).detail.splitlines()[-1]
    return ""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('class S:\n\xa0 \xa0 game = "run"', ["no-break space", "ordinary space"]),
        ("x =\u30001", ["ideographic space", "ordinary space"]),
        ("x\u200b = 1", ["zero width space", "invisible"]),
        ("x = 1\x01", ["control character", "invisible"]),
        ("game = \u201crun\u201d", ["straight quote"]),
        ("x = 3 \u2212 1", ["minus sign"]),
        ("def choose(self, state)\n    pass", ["in that line"]),
        ("if True:\npass", ["in that line"]),
        ('print(f"{x" + "a")', ["in that line"]),
        ('print(f"{x}", "{y}"', ["in that line"]),
        ("class Mine[Bot]\n    pass", ["in that line"]),
        ("print 'hello'", ["in that line"]),
        ('print(f"cows {n", f"of {m}")', ["in that line"]),
        ('print(f"{score\\n}")', ["in that line"]),
        ("def choose[self, state]: pass", ["in that line"]),
        ("try: pass\nexcept ValueError, e: e.x(", ["in that line"]),
        ('if s == "can t" and d == {}\n    pass', ["in that line"]),
    ],
)
def test_a_mistake_in_every_python_is_not_put_down_to_the_version(tmp_path, source, words):
    advice = advice_for(source, tmp_path)

    assert [word for word in words if word in advice] == words
    assert "Python" not in advice


@pytest.mark.parametrize(
    ("source", "minor"),
    [
        ('print(f"cows {weights["cow"]}")', 12),
        ("print(f'{', '.join(names)}')", 12),
        ("print(f\"{'\\n'.join(names)}\")", 12),
        ("def first[T](items: list[T]): pass", 12),
        ("class Node[T]: pass", 12),
        ("type Score = float", 12),
        ("try: pass\nexcept KeyError, ValueError: pass", 14),
    ],
)
def test_syntax_of_a_later_python_names_that_version(tmp_path, source, minor):
    assert (f"needs Python 3.{minor}" in advice_for(source, tmp_path)) is (sys.version_info < (3, minor))
