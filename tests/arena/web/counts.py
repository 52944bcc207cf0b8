import html
import re

_COUNT_LINK = re.compile(r'href="(/matches\?[^"]*)"(?: title="(\d+) games?")?>([\d,]+)?(?:[^<]*)</a>')


def counts_and_lists(client, url):
    """For each count of games on the page, that count and the size of the list that it opens."""
    found = []
    for link, title, text in _COUNT_LINK.findall(client.get(url).text):
        if title or text:
            listed = client.get(html.unescape(link))
            total = listed.context["total"]
            assert len(listed.context["page"].rows) == min(total, 50)
            found.append((int(title or text), total))
    assert found
    return found


def assert_counts_hold(client, url):
    counts, sizes = zip(*counts_and_lists(client, url), strict=True)
    assert sizes == counts
