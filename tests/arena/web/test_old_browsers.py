"""No test can drive Safari, so the files are searched for what its version 16.0 lacks."""

import re
from pathlib import Path

import pytest

import arena

LACKS = {
    "css": r"light-dark\(|(?<!-webkit-)user-select(?<!; user-select)"
    r"|\bfrom var\(|@(scope|property|starting-style)|&",
    "js": r"\.(toSorted|toReversed|toSpliced|groupBy|withResolvers|fromAsync|canParse|checkVisibility)\("
    r"|\(\?<[=!]|AbortSignal\.any|requestIdleCallback|static \{|showPopover",
    "html": r"importmap|popover",
}


@pytest.mark.parametrize("kind", LACKS)
def test_pages_use_nothing_that_safari_16_lacks(kind):
    files = list(Path(arena.__file__).parent.rglob(f"*.{kind}"))
    assert files
    found = {path.name: use[0] for path in files if (use := re.search(LACKS[kind], path.read_text("utf-8")))}
    assert found == {}
