"""Fuzzes the reader of seats' messages, alone and inside a Seat."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bots.faults import REPORTED, BotFault
from bots.limits import Limits
from bots.sandbox import wire
from bots.sandbox.bot_process import BotProcess
from bots.sandbox.inside.clock import recorded_readings
from bots.sandbox.log import Log
from engines.run import Run

PIECES = st.sampled_from(
    [b"A", b"F", b"R", b"S", b"T", b"W", b"\n", b"crash ", b"memory ", b"\0", b"\xff", b"x" * 9000]
)
STREAMS = st.lists(
    st.lists(PIECES | st.binary(max_size=8), min_size=1, max_size=8).map(b"".join).filter(bool), max_size=8
)


class Scripted:
    """A launcher and its process in one. It says these things, and then exits."""

    def __init__(self, chunks):
        self._chunks = iter([b"S\nRrun\n", *chunks])

    def start(self, kit, folder, log, native_code):
        return self

    def receive(self, timeout):
        return next(self._chunks, b"")

    def send(self, request):
        return True

    def cpu_seconds(self):
        return 0.0

    def is_asleep(self):
        return False

    def end(self):
        return 0


@settings(max_examples=500)
@given(STREAMS)
@example([b"F\xff\0 \0\n"])
@example([b"\n"])
@example([b"A" + b"x" * 9000, b"x" * 9000 + b"\n"])
def test_any_stream_ends_in_a_bounded_fault_that_can_be_stored(chunks):
    seat = BotProcess(Scripted(chunks), Path(), Limits(), game="run")
    seat.await_ready()

    with pytest.raises(BotFault) as caught:
        for _ in range(len(chunks) + 1):
            assert len(seat.choose(Run.start(), [])) <= wire.LONGEST_ACTION

    fault = caught.value.fault
    assert fault.message in {message for _, message in REPORTED.values()} or "referee" in fault.message
    assert len(fault.detail) < 2500
    assert b"\0" not in fault.detail.encode()
    for record in json.loads(json.dumps(seat.readings)).values():
        assert next(recorded_readings(record, 1.0)) >= 0


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\x1e"), max_size=50)),
    st.integers(1, 40),
)
def test_messages_survive_any_cutting_of_the_stream(texts, size):
    stream, reader = b"".join(wire.encode(wire.ACTION, text) for text in texts), wire.Reader()

    read = [
        message[1] for at in range(0, len(stream), size) for message in reader.feed(stream[at : at + size])
    ]

    assert read == texts


@given(STREAMS)
def test_the_reader_never_holds_more_than_one_line(chunks):
    reader = wire.Reader()
    with suppress(wire.Garbled):
        for chunk in chunks:
            reader.feed(chunk)
            assert len(reader.unfinished) <= wire.LONGEST_LINE


@given(st.lists(st.text("abc", max_size=700)))
def test_a_log_is_whole_or_else_its_start_and_end(writes):
    log = Log(1024)
    for log.action_index, text in enumerate(writes):
        log.write(text.encode())

    whole, kept = "".join(writes), "".join(text for _, text in log.entries())
    assert len(kept) <= 1024
    assert kept == whole if len(whole) <= 960 else (kept[:480], kept[-480:]) == (whole[:480], whole[-480:])
