import codecs
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bots.bundle import Bundle
from bots.errors import UserError
from bots.intake import read_path, read_upload
from bots.limits import MIB, UploadLimits
from tests.bots.uploads import link, zipped

TEXT = "# Café, € and all\nif True:\n    name = 'é'\n"
CLEAN = Bundle({"bot.py": TEXT.encode()})
VENV = {
    "pyvenv.cfg": "",
    link("bin/python"): "/usr/bin/python3",
    "Scripts/a.exe": "",
    "lib/x.py": "",
    link("lib64"): "lib",
}


def inside(folder, files):
    def moved(path):
        return folder + path if isinstance(path, str) else link(folder + path.filename)

    return {moved(path): content for path, content in files.items()}


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-32"),
        TEXT.encode("cp1252"),
    ],
)
def test_source_is_the_same_however_it_was_saved(data):
    assert read_upload("bot.py", data) == CLEAN
    assert read_upload("bot.zip", zipped({"bot.py": data})) == CLEAN


@pytest.mark.parametrize(
    ("declared", "saved_as", "word"),
    [
        ("shift_jis", "shift_jis", "ボット"),
        ("koi8-r", "koi8-r", "бот"),
        ("latin-1", "utf-16", "é"),
        ("ascii", "utf-8", "é"),
        ("utf-8", "cp1252", "é"),
        ("utf-16", "utf-8", "é"),
        ("rot13", "utf-8", "abc"),
        ("nonsense", "utf-8", "é"),
        ("shift_jis", "shift_jis", "表\\n~"),
        ("gbk", "gbk", "机器人"),
        ("iso-2022-jp", "iso-2022-jp", "ボット"),
        ("cp1250", "cp1250", "ścieżka"),
        ("latin-1", "latin-1", "ñ"),
        ("latin-1", "utf-8", "ñ"),
        ("punycode", "ascii", "abc-def"),
        ("utf-7", "ascii", "+AAo-import os +AGEAYgBj-"),
        ("unicode-escape", "ascii", "\\x0a\\u00e9"),
        ("cp500", "ascii", "abc"),
    ],
)
def test_a_declared_encoding_is_used_if_it_fits_and_then_rewritten(declared, saved_as, word):
    source = "#!/usr/bin/python\r\n# -*- coding: {} -*-\r\nword = '{}'\r\n"

    bundle = read_upload("bot.py", source.format(declared, word).encode(saved_as))

    assert bundle.files["bot.py"].decode() == source.format("utf-8", word).replace("\r", "")


@pytest.mark.parametrize("lines_before", [0, 50_000])
@pytest.mark.parametrize(
    "line",
    [
        "é",
        "x = '🐄'",
        "ARROW1 = '→'",
        "page = '<meta charset=\"koi8-r\"> é'",
        "x = '+AGEAYgBj- a+b-c'",
        "x = '~{<:Ky2;S{#,NpJ)l6HK!#~}'",
        "x = '\x1b$B$3$s$K$A$O\x1b(B'",
        "print('\x1b[31m%s\\n\x1b[0m')",
    ],
)
def test_utf8_is_kept_byte_for_byte_whatever_it_resembles(line, lines_before):
    data = ("x = 1\n" * lines_before + line).encode()

    bundle = read_upload("bot.py", data)

    assert (bundle.files, bundle.notes) == ({"bot.py": data}, ())


@pytest.mark.parametrize(
    "words", ["José Núñez", "François Müller", "Zoë", "déjà vu, à côté", "© 2026", "café"]
)
def test_an_undeclared_legacy_source_is_read_as_windows_1252_with_a_note(words):
    text = f"x = 1  # {words}"

    bundle = read_upload("bot.py", text.encode("cp1252"))

    assert bundle.sources() == {"bot.py": text}
    (note,) = bundle.notes
    assert "bot.py" in note and "Windows-1252" in note


@pytest.mark.parametrize(
    ("text", "encoding", "notes"),
    [
        (TEXT, "utf-8-sig", 0),
        (TEXT, "utf-16", 0),
        ("# coding: cp1252\n" + TEXT, "cp1252", 0),
        ("# coding: utf-8\n" + TEXT, "cp1252", 1),
        ("x = 1  # 最善の手を選ぶ、\n", "shift_jis", 1),
    ],
)
def test_only_a_guess_gets_a_note(text, encoding, notes):
    assert len(read_upload("bot.py", text.encode(encoding)).notes) == notes


def test_notes_are_few_and_no_part_of_the_bot():
    noted = read_upload("a.zip", zipped({f"{n}.py": TEXT.encode("cp1252") for n in range(9)}))
    plain = Bundle(noted.files)

    assert [note.split()[0] for note in noted.notes[:3]] == ["0.py", "1.py", "2.py"]
    assert ["6 more" in note for note in noted.notes[3:]] == [True]
    assert (noted, noted.digest, noted.pack()) == (plain, plain.digest, plain.pack())


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("My Bot (1).PY", "My Bot (1).py"),
        ("bot.py.txt", "bot.py"),
        ("ボット.py", "ボット.py"),
        ("C:\\fakepath\\a.py", "a.py"),
        ("../../a.py", "a.py"),
        ("a\x1b[2J.py", "a_[2J.py"),
        ("bot", "bot.py"),
        (".py", "bot.py"),
    ],
)
def test_file_names(sent, kept):
    assert list(read_upload(sent, b"x = 1").files) == [kept]


@pytest.mark.parametrize(
    "files",
    [
        {"top/": "", "top/inner/bot.py": TEXT},
        {"top\\": "", "top\\bot.py": TEXT},
        {"./bot.PY": TEXT},
        {"bot.py.txt": TEXT},
        {"top/bot.py": TEXT, "__MACOSX/top/._bot.py": "\0", ".DS_Store": "", "top/Thumbs.db": ""},
        {"top/bot.py": TEXT, "top/Icon\r": "", "Icon\uf00d": "", "__MACOSX/top/._Icon\r": "\0"},
        {"top/bot.py": TEXT, "top/bot.py:Zone.Identifier": "", "top/bot.py\uf03aZone.Identifier": ""},
        {"top/bot.py": TEXT, "$RECYCLE.BIN/S-1/old.py": "", "System Volume Information/a": ""},
        {"bot.py": TEXT, "bot.py~": "", "#bot.py#": "", link(".#bot.py"): "ada@lab", "~$report.docx": ""},
        {"bot.py": TEXT, "__pycache__/bot.cpython-311.pyc": "", ".env": "KEY=1"},
        {"bot.py": TEXT, **{f".git/objects/{n}": "" for n in range(1500)}},
        {"top/bot.py": TEXT, **inside("top/my env/", VENV), "top/my env/lib/big.so": bytes(101 * MIB)},
        {"bot.py": TEXT, **VENV},
    ],
)
def test_a_zip_is_the_same_without_its_clutter(files):
    assert read_upload("bot.zip", zipped(files)) == CLEAN


def test_names_that_only_resemble_clutter_are_kept():
    files = {"bot.py": TEXT, "icon": "", "icon.png": "", "a~1.txt": "", "#1.txt": "", "zone.identifier": ""}

    assert read_upload("bot.zip", zipped(files)).files.keys() == files.keys()


def test_a_folder_is_read_as_its_zip_would_be(tmp_path):
    (tmp_path / "bot.py").write_bytes(TEXT.encode("utf-16"))
    (tmp_path / "env/bin").mkdir(parents=True)
    (tmp_path / "env/pyvenv.cfg").touch()
    (tmp_path / "Icon\r").touch()
    (tmp_path / "env/bin/python").symlink_to("nowhere")

    assert read_path(tmp_path) == CLEAN


def test_data_files_are_kept_byte_for_byte():
    bundle = read_upload("bot.zip", zipped({"bot.py": "x", "data/w.txt": b"\xff\r\n"}))

    assert Bundle.unpack(bundle.pack()).files["data/w.txt"] == b"\xff\r\n"


def test_a_utf8_name_without_its_flag_is_recovered():
    data = zipped({"XXX.py": "x"}).replace(b"XXX", "ボ".encode())

    assert list(read_upload("a.zip", data).files) == ["ボ.py"]


def patched(data, offset, value):
    """With a field of the first entry in the zip's directory changed."""
    at = data.index(b"PK\x01\x02") + offset
    return data[:at] + value + data[at + len(value) :]


@pytest.mark.parametrize(
    ("make", "cause", "fix"),
    [
        (lambda: b"", "is empty", "Save"),
        (lambda: codecs.BOM_UTF8 + b"\r\n ", "is empty", "Save"),
        (lambda: b'{\n "cells": []}', "notebook", "nbconvert"),
        (lambda: zipped({"a.ipynb": "{}"}), "notebook", "nbconvert"),
        (lambda: b"Rar!\x1a\x07\x00", "RAR", ".zip"),
        (lambda: b"\x1f\x8b\x08", "gzip", ".zip"),
        (lambda: b"<!DOCTYPE html>", "web page", "raw"),
        (lambda: b"\x7fELF\x02\x01\x01\0\0\0", "not text", ".py"),
        (lambda: b"#" * (20 * MIB + 1), "20 MiB", "Leave out"),
        (lambda: patched(zipped({"a.py": "x"}), 8, b"\x01\0"), "encrypted", "password"),
        (lambda: zipped({"a.py": "x"}, zipfile.ZIP_BZIP2), "compression", "Deflate"),
        (lambda: zipped({"a.py": "x" * 99})[:60], "damaged", "again"),
        (lambda: zipped({}), "it is empty", "Add"),
        (lambda: zipped({"bot.java": ""}), "only bot.java", "Add"),
        (lambda: zipped({"a.py": "", link("key"): "../key"}), "'key' is a link", "itself"),
        (lambda: zipped({"../a.py": ""}), "outside", "relative"),
        (lambda: zipped({"a\\..\\..\\a.py": ""}), "outside", "relative"),
        (lambda: zipped({"/a.py": ""}), "outside", "relative"),
        (lambda: zipped({"C:\\a.py": ""}), "outside", "relative"),
        (lambda: zipped({"a.py": "", "a.PY": ""}), "both called", "rename"),
        (lambda: zipped({"a.py": "", "a.py/b": ""}), "both called", "rename"),
        (lambda: zipped({"x" * 300 + ".py": ""}), "too long", "Rename"),
        (lambda: zipped({f"{n}.py": "" for n in range(1001)}), "1,001 files", "Leave out"),
        (lambda: zipped({f".git/{n}": "" for n in range(42_000)}), "40,000", "own files"),
    ],
)
def test_a_refusal_names_the_cause_and_the_fix(make, cause, fix):
    with pytest.raises(UserError) as caught:
        read_upload("sent", make())

    assert cause in str(caught.value)
    assert fix in str(caught.value)


@pytest.mark.parametrize(("claimed", "cause"), [(None, "100 MiB"), (10, "damaged")])
def test_a_zip_bomb_is_refused_without_being_inflated(claimed, cause):
    bomb = zipped({"a.py": bytes(150 * MIB)})
    bomb = patched(bomb, 24, struct.pack("<I", claimed)) if claimed else bomb

    tracemalloc.start()
    with pytest.raises(UserError, match=cause):
        read_upload("bomb.zip", bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 2 * MIB


def assert_taken_safely_or_refused(name, data, bundles):
    with suppress(UserError):
        bundle = read_upload(name, data, UploadLimits(unpacked_bytes=MIB))
        folder = bundles.add(bundle)
        assert Bundle.unpack(bundle.pack()) == bundle
        assert bundle.sources()
        assert all((folder / path).resolve().is_relative_to(folder) for path in bundle.files)


SAMPLE = zipped({"top/bot.py": TEXT, "top/data/é.bin": bytes(200)})
PATHS = st.lists(
    st.sampled_from(["a", ".", "..", "/", "\\", ".py", "é", " ", "C:", "\n", "pyvenv.cfg", "lib"]),
    min_size=1,
    max_size=7,
)


@settings(max_examples=600)
@given(st.lists(st.tuples(st.integers(4, len(SAMPLE) - 1), st.integers(0, 255)), min_size=1, max_size=5))
def test_fuzz_damaged_zips(bundles, changes):
    data = bytearray(SAMPLE)
    for at, byte in changes:
        data[at] = byte

    assert_taken_safely_or_refused("a.zip", bytes(data), bundles)


@settings(max_examples=300)
@given(st.lists(PATHS.map("".join), max_size=4))
def test_fuzz_paths(bundles, paths):
    assert_taken_safely_or_refused("a.zip", zipped(dict.fromkeys([*paths, "b.py"], "x")), bundles)


@settings(max_examples=300)
@given(
    st.text(max_size=90),
    st.sampled_from([b"", b"\xff\xfe", b"#coding:hex\n", b"#coding:utf-7\n"]),
    st.binary(),
)
@example("𠮷" * 80, b"", b"x")
@example("a.py", b"#coding:idna\n", b"xn--\xff")
def test_fuzz_single_files(bundles, name, start, rest):
    assert_taken_safely_or_refused(name, start + rest, bundles)
