import html
import re

import pytest

from arena.web.colouring import Colourist


def as_read(line):
    """Any other markup than the colours' stays, and fails the comparison."""
    text = re.sub('<i class="[a-z]+">|</i>', "", line)
    assert "<" not in text
    return html.unescape(text)


def test_a_string_keeps_its_colour_over_several_lines():
    assert Colourist().lines(["x = '''if", "", "if''' if y  "]) == [
        'x = <i class="string">&#x27;&#x27;&#x27;if</i>',
        "",
        '<i class="string">if&#x27;&#x27;&#x27;</i> <i class="keyword">if</i> y  ',
    ]


@pytest.mark.parametrize(
    "source",
    [
        "",
        "\ufeff# </i><script>alert(1)</script>\r\n\tx = '<b>' &amp; \0 \x0c\n\n",
        "'''never closed\n<img src=x>",
        "def \\\n  f(): pass\nmatch x:\n  case _: f'{x!r:>{y}}'",
        "\n".join([" " * 299] * 600),
        "'" + "{a[" * 60_000,
        "\n".join(["'''", *["{a[" * 99] * 600]),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("cpu_seconds", [0.001, 0.1])
def test_every_line_reads_as_it_was_written_wherever_the_time_runs_out(source, cpu_seconds):
    lines = source.split("\n")
    assert list(map(as_read, Colourist(cpu_seconds).lines(lines))) == lines


def test_a_page_whose_time_is_spent_is_plain():
    assert Colourist(cpu_seconds=0).lines(["if x < 1:"]) == ["if x &lt; 1:"]
