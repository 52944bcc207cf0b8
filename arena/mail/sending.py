"""Sends the outbox. It runs in a thread of the scheduler, so a slow mail server holds up no page and no game.

A letter counts as sent only once the server has taken it. So a crash may repeat a letter, but never lose it.
"""

import logging
import smtplib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.message import sanitize_address
from django.db.models import Case, When
from django.utils import timezone

from arena.accounts.models import Link
from arena.course import addresses
from arena.mail import notices, writing
from arena.mail.models import Kind, Letter, MailService
from tournaments.site.ladder.fitting import REST_FACTOR

_LOOK_SECONDS = 3
_LONGEST_PAUSE_SECONDS = 60
_SOONEST_RETRY, _LATEST_RETRY = timedelta(minutes=1), timedelta(hours=1)
_URGENCY = Case(*(When(kind=kind, then=rank) for rank, kind in enumerate(Kind)))
# With these codes a server says that it is closing, or wants a log-in. Neither is about one letter.
_ABOUT_THE_SERVER = (421, 530)
# A code from this one up is final. A lower one asks for another try.
_FINAL = 500

Status = Letter.Status
logger = logging.getLogger(__name__)


@contextmanager
def _connected() -> Iterator[EmailBackend]:
    server = EmailBackend(**settings.ARENA_MAIL_SERVER or {})
    try:
        server.open()
        yield server
    finally:
        with suppress(OSError):  # Whatever was sent stays sent.
            server.close()


def _answer_in(error: OSError) -> tuple[int, str]:
    """Returns the server's code, or 0 if it gave none, and the failure as one line."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, answer = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPResponseException):
        code, answer = error.smtp_code, error.smtp_error  # type: ignore[assignment]
    else:
        return 0, str(error)
    text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return code, f"{code} " + "".join(char if char.isprintable() else " " for char in text[:300])


class Sender:
    """Its state is only when to look and to try again, so it may be restarted."""

    def __init__(self) -> None:
        self._looks_at = self._sends_at = self._pause_seconds = 0.0

    def step(self) -> None:
        if time.monotonic() >= self._looks_at:
            self._look()
        if settings.ARENA_MAIL_SERVER and time.monotonic() >= self._sends_at and _next_letter():
            self._send_all()

    def _look(self) -> None:
        started = time.thread_time()
        notices.follow_settings()
        for contest in notices.contests() if settings.ARENA_MAIL_SERVER else ():
            try:
                notices.look_for_news(contest)
            except Exception:
                # A change that came between two of its queries must not hold up the other mail.
                logger.exception("The notices of tournament %d will be looked for again.", contest.pk)
        rest = max(_LOOK_SECONDS, REST_FACTOR * (time.thread_time() - started))
        self._looks_at = time.monotonic() + rest if settings.ARENA_MAIL_SERVER else float("inf")

    def _send_all(self) -> None:
        try:
            with _connected() as server:
                while letter := _next_letter():
                    _send(letter, server)
                    self._pause_seconds = 0
        except OSError as error:
            self._pause_seconds = min(2 * self._pause_seconds or 1, _LONGEST_PAUSE_SECONDS)
            self._sends_at = time.monotonic() + self._pause_seconds
            outage = f"The mail server cannot be used, so all mail waits: {_answer_in(error)[1]}"
        else:
            outage = ""
        if MailService.objects.exclude(problem=outage).update(problem=outage):
            logger.warning("%s", outage or "The mail server works again.")


def _next_letter() -> Letter | None:
    due = Letter.objects.filter(status=Status.WAITING, due_at__lte=timezone.now())
    return due.select_related("user__student", "contest").order_by(_URGENCY, "due_at", "pk").first()


def _send(letter: Letter, server: EmailBackend) -> None:
    """Raises `OSError` if the fault is the server's, and not this letter's."""
    now, row = timezone.now(), Letter.objects.filter(pk=letter.pk)
    # Putting off the next try also claims the letter. The longer it has waited, the rarer are the tries.
    retry_at = now + min(max(now - letter.since, _SOONEST_RETRY), _LATEST_RETRY)
    if not row.filter(due_at=letter.due_at).update(due_at=retry_at):
        return
    if not (address := writing.recipient(letter)):
        row.update(status=Status.UNNEEDED, since=now, told=letter.news, problem="")
        return
    try:
        if not addresses.is_address(address):
            raise ValueError(address)
        server.send_messages([writing.write(letter, address)])
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as error:
        code, answer = _answer_in(error)
        if code in _ABOUT_THE_SERVER:
            _take_back_link(letter, now)
            raise
    except ValueError:  # Django cannot put every address that looks valid into a header.
        code, answer = _FINAL, f"{address} is not an e-mail address."
    else:
        row.update(status=Status.SENT, since=now, told=letter.news, problem="")
        return
    _take_back_link(letter, now)
    logger.warning("The %s was not taken, with code %d.", letter, code)
    row.update(problem=answer, **{"status": Status.REFUSED, "since": now} if code >= _FINAL else {})


def _take_back_link(letter: Letter, made_since: datetime) -> None:
    Link.objects.filter(user=letter.user, created_at__gte=made_since).exclude(mailed_to="").delete()


def problem(address: str | None) -> str:
    """Logs in to the mail server and offers a letter, which is sent only if there is an address."""
    try:
        with _connected() as server:
            if address:
                text = "The arena can send mail. This mail came from arena doctor.\n"
                server.send_messages([writing.message("A test from the arena", text, address)])
            elif smtp := server.connection:
                smtp.ehlo_or_helo_if_needed()
                sender = sanitize_address(settings.DEFAULT_FROM_EMAIL, "utf-8")
                code, answer = smtp.mail(sender)
                if code != 250:
                    raise smtplib.SMTPResponseException(code, answer)
                # Some servers ask for a log-in only when they hear of a recipient.
                code, answer = smtp.rcpt(sender)
                if code in _ABOUT_THE_SERVER:
                    raise smtplib.SMTPResponseException(code, answer)
    except smtplib.SMTPRecipientsRefused as error:
        return f"The mail server takes no mail for {address}: {_answer_in(error)[1]}"
    except OSError as error:
        return f"Mail cannot be sent. Check ARENA_EMAIL_URL and ARENA_EMAIL_FROM: {_answer_in(error)[1]}"
    return ""
