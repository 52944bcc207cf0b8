"""The web server: Waitress, which here also keeps a receipt for each request that can change something."""

import logging
import socket
import struct
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.utils import timezone
from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher, WSGITask
from waitress.utilities import Error

from arena.operations.receipts import RECEIVED_AT, Receipts
from arena.wsgi import application
from bots.limits import MIB
from bots.site import disk

_THREADS = 8
# Large uploads have threads of their own, so that pages and small uploads never queue behind them.
_THREADS_FOR_LARGE_BODIES = 4
_LARGE_BODY_BYTES = MIB
_POLL_SECONDS = 0.1
# A flood must not hold a deadline open for ever.
_LONGEST_BACKLOG = timedelta(seconds=60)
# This reads `tcpi_last_data_recv` in Linux's `struct tcp_info`: the milliseconds since data last arrived.
_QUIET_MS = struct.Struct("52xI")


class _Unavailable(Error):  # type: ignore[misc]
    code, reason = 503, "Service Unavailable"


class _Request(HTTPRequestParser):  # type: ignore[misc]
    received_at: datetime | None = None

    def received(self, data: bytes) -> int:
        try:
            return int(super().received(data))
        except OSError as error:  # A large body is spooled to a temporary file.
            self.error = _Unavailable(
                disk.cause_of(error) or f"The request cannot be kept: {error.strerror}."
            )
            self.completed = True
            return len(data)

    def close(self) -> None:
        with suppress(OSError):  # Closing the temporary file flushes it, which fails again.
            super().close()


class _Task(WSGITask):  # type: ignore[misc]
    def get_environment(self) -> dict[str, Any]:
        return {**super().get_environment(), RECEIVED_AT: self.request.received_at}

    def build_response_header(self) -> bytes:
        # The receipt closes before the answer is sent, or a client that does not read could delay a deadline.
        self.channel.server.receipts.close(self.request)
        header: bytes = super().build_response_header()
        if self.request.command == "HEAD":
            self.chunked_response = False  # An answer to HEAD must not have even the last, empty chunk.
        return header


class _Channel(HTTPChannel):  # type: ignore[misc]
    parser_class, task_class = _Request, _Task

    def received(self, data: bytes) -> bool:
        self.server.has_backlog |= len(data) == self.adj.recv_bytes
        return bool(super().received(data))

    def service(self) -> None:
        request = self.requests[0]
        try:
            super().service()
        finally:
            self.server.receipts.close(request)

    def last_byte_at(self) -> datetime:
        """Returns when the kernel got the last byte, which on a busy machine is seconds before we read it."""
        now = timezone.now()
        with suppress(OSError, AttributeError, struct.error):
            if sys.platform == "linux":
                info = self.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _QUIET_MS.size)
                return now - timedelta(milliseconds=_QUIET_MS.unpack(info)[0])
        return now


class _Server(TcpWSGIServer):  # type: ignore[misc]
    """The server for one listening address. All servers share the thread pools and the receipts."""

    channel_class = _Channel
    receipts: Receipts
    large_bodies: ThreadedTaskDispatcher
    # This is true if the last poll of the sockets may have left something unread.
    has_backlog = False

    def handle_accept(self) -> None:
        self.has_backlog = True
        super().handle_accept()

    def add_task(self, channel: _Channel) -> None:
        request = channel.requests[0]
        if not request.error and request.command not in ("GET", "HEAD"):
            request.received_at = self.receipts.open(request, channel.last_byte_at())
        is_large = request.body_bytes_received > _LARGE_BODY_BYTES
        (self.large_bodies if is_large else self.task_dispatcher).add_task(channel)


@cache
def _warn_once_of_missing_addresses() -> None:
    logging.getLogger(__name__).warning(
        "A request had no X-Forwarded-For header. If it came through the proxy, set that header there, "
        "or all visitors will share one rate limit."
    )


def _application(environment: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    # Waitress takes the end of a forwarded ::ffff:192.0.2.7 for a port, which gives all clients one address.
    if "." in environment["REMOTE_PORT"]:
        environment["REMOTE_ADDR"] += f":{environment.pop('REMOTE_PORT')}"
    is_forwarded = "HTTP_X_FORWARDED_FOR" in environment
    if settings.ARENA_PROXIES and not is_forwarded and environment["PATH_INFO"] != "/healthz":
        _warn_once_of_missing_addresses()
    response = application(environment, start_response)
    # Django and Waitress each leave it to the other to drop the body of an answer to HEAD.
    if environment["REQUEST_METHOD"] != "HEAD":
        return response
    response.close()
    return []


def serve(host: str, port: int) -> None:
    """Serves the site until `KeyboardInterrupt` is raised."""
    adjustments, receipts = _adjustments(host, port), Receipts(f"{socket.gethostname()} {host}:{port}")
    pools, sockets = [ThreadedTaskDispatcher(), ThreadedTaskDispatcher()], dict[int, object]()
    for pool, threads in zip(pools, (_THREADS, _THREADS_FOR_LARGE_BODIES), strict=True):
        pool.set_thread_count(threads)
    servers = [
        _Server(_application, sockets, dispatcher=pools[0], adj=adjustments, sockinfo=address)
        for address in adjustments.listen
    ]
    for server in servers:
        server.receipts, server.large_bodies = receipts, pools[1]
    stopping = threading.Event()
    publisher = threading.Thread(target=receipts.keep_publishing, args=[stopping], daemon=True)
    publisher.start()
    with suppress(KeyboardInterrupt):
        while True:
            began = timezone.now()
            wasyncore.loop(_POLL_SECONDS, use_poll=True, map=sockets, count=1)
            lag = _LONGEST_BACKLOG if any(server.has_backlog for server in servers) else timedelta()
            receipts.read_before = max(receipts.read_before, began - lag)
            for server in servers:
                server.has_backlog = False
    for pool in pools:
        pool.shutdown()
    stopping.set()
    publisher.join(2)


def _adjustments(host: str, port: int) -> Adjustments:
    behind_proxy = {
        "trusted_proxy": "*",
        "trusted_proxy_count": settings.ARENA_PROXIES,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    return Adjustments(
        listen=f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        connection_limit=1000,
        # Each read waits for the interpreter's lock, so small ones would make a busy site slow to receive.
        recv_bytes=MIB,
        # This is well above the upload limit, so that a file that is too large still gets our explanation.
        max_request_body_size=10 * settings.ARENA_UPLOAD_LIMITS.upload_bytes + 2**22,
        ident="",
        # Without this default, a proxy that does not name the scheme would be redirected for ever.
        url_scheme="https" if settings.ARENA_IS_HTTPS else "http",
        **(behind_proxy if settings.ARENA_PROXIES else {}),
    )
