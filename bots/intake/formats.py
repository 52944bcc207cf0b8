"""Recognises the files that people send by mistake."""

import re

from bots.errors import UserError

_REPACK = "Pack the bot as an ordinary .zip, or send its .py file."
_PLAIN = "Send the .py file itself, saved as plain text from a code editor."
NOTEBOOK_FIX = "Copy the bot's cells into a .py file, or run: jupyter nbconvert --to script NOTEBOOK.ipynb"

_SIGNATURES = [
    (rb"Rar!\x1a", "a RAR archive", _REPACK),
    (rb"7z\xbc\xaf", "a 7-Zip archive", _REPACK),
    (rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|.{257}ustar(\x00|  \x00)", "a tar or gzip-like archive", _REPACK),
    (rb"%PDF-", "a PDF", _PLAIN),
    (rb"\{\\rtf", "a rich-text document", _PLAIN),
    (rb"\xd0\xcf\x11\xe0", "an office document", _PLAIN),
    (rb"(?i:\s*<(!doctype html|html))", "a web page", "Download the raw .py file, and send that file."),
    (rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|nbformat|metadata)"', "a Jupyter notebook", NOTEBOOK_FIX),
]


def refuse_other_formats(name: str, data: bytes) -> None:
    for signature, what, fix in _SIGNATURES:
        if re.match(signature, data[:512], re.DOTALL):
            raise UserError(f"{name} is {what}, which cannot be used as a bot. {fix}")
