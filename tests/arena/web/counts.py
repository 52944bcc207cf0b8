import html
import re

_COUNT_LINK = re.compile(r'href="(/matches\?[^"]*)"(?: title="(\d+) games?")?>([\d,]+)?(?:[^<]*)</a>')


def assert_counts_hold(client, url):
    """Each count of games on the page opens a list of that size."""
    counts = [(link, title or text) for link, title, text in _COUNT_LINK.findall(client.get(url).text)]
    assert any(count for _, count in counts)
    for link, count in counts:
        if count:
            listed = client.get(html.unescape(link)).context
            assert (listed["total"], len(listed["page"].rows)) == (int(count), min(int(count), 50)), link
