"""Makes a position from a deal, or from the line of text that `MultiStacks.parse` describes.

Replays store that text, so its form never changes.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, cast

from engines._tokens import quote
from engines.multistacks.cards import (
    CARDS,
    DEALT,
    FOLLOWERS,
    HAND_LIMIT,
    TABLE_SIZES,
    Card,
    cards_of,
    find_card,
    roles_in_use,
    stack_limit,
    standard_stacks,
    variant_of,
)

Phase = Literal["start", "draw", "play", "give", "over"]

_EXAMPLE = "2S,7H/9D,KC 8S,JD {AH,4C,5S} same,alternate 1 draw 0 standard"
_POSITION = re.compile(
    r"(\S+) (\S+) (\S+) (\S+) (\d) (start|draw|play|over|give:\d(?:,\d)*) (\d) (standard|hard|stacks:\d)",
    re.ASCII,
)


class Fields(NamedTuple):
    hands: tuple[int, ...]
    tops: tuple[int, ...]
    pile: int
    order: bytes
    roles: tuple[str, ...]
    player: int
    phase: Phase
    given: int
    stuck: int
    limit: int


def deal(players: int, deck: Sequence[str], roles: Sequence[str], hard: bool, stacks: int | None) -> Fields:
    _check_table(players, roles)
    most = standard_stacks(players) - bool(hard)
    if stacks is not None and stacks not in range(1, most + 1):
        game = f"A {'hard ' if hard else ''}game of {players} players"
        raise ValueError(f"{game} has a limit of 1 to {most} stacks, not {stacks!r}.")
    cards = [find_card(name) for name in deck]
    if sorted(cards) != sorted(CARDS):
        raise ValueError(
            "A deck must have each of the 52 cards once. "
            f"This deck has {len(cards)} cards, of which {len(set(cards))} are different."
        )
    hands = tuple(_bits(cards[DEALT * seat : DEALT * (seat + 1)]) for seat in range(players))
    top, *pile = cards[DEALT * players :]
    limit = int(stacks or most)
    return Fields(hands, (top.number,), _bits(pile), _numbers(pile), tuple(roles), 0, "start", 0, 0, limit)


def write(fields: Fields) -> str:
    players = len(fields.hands)
    hands = "/".join(_listed(cards_of(hand)) for hand in fields.hands)
    tops = _listed(CARDS[top] for top in fields.tops)
    if fields.pile and not fields.order:
        pile = "{" + _listed(cards_of(fields.pile)) + "}"
    else:
        pile = _listed(CARDS[number] for number in fields.order)
    phase: str = fields.phase
    if fields.given:
        phase += ":" + _listed(str(seat) for seat in range(players) if fields.given >> seat & 1)
    variant = variant_of(players, fields.limit) or "standard"
    return f"{hands} {tops} {pile} {_listed(fields.roles)} {fields.player} {phase} {fields.stuck} {variant}"


def read(text: str) -> Fields:
    match = _POSITION.fullmatch(" ".join(text.split()))
    if not match:
        raise ValueError(
            f"{quote(text)} is not a position of Multi-Stacks. A position looks like this: {_EXAMPLE}"
        )
    hands_text, tops_text, pile_text, roles_text, player, phase_text, stuck, variant = match.groups()
    hands = [_cards(hand) for hand in hands_text.split("/")]
    roles = tuple(roles_text.split(","))
    _check_table(len(hands), roles)
    tops = _cards(tops_text)
    hidden = pile_text.startswith("{") and pile_text.endswith("}")
    pile = _cards(pile_text[1:-1] if hidden else pile_text)
    cards = [card for group in (*hands, tops, pile) for card in group]
    if len(set(cards)) < len(cards):
        raise ValueError(f"That position is impossible: {max(CARDS, key=cards.count)} is there twice.")
    phase, _, given = phase_text.partition(":")
    fields = Fields(
        hands=tuple(_bits(hand) for hand in hands),
        tops=tuple(_numbers(tops)),
        pile=_bits(pile),
        order=b"" if hidden else _numbers(pile),
        roles=roles,
        player=int(player),
        phase=cast(Phase, phase),
        given=sum({1 << int(seat) for seat in given.split(",") if seat}),
        stuck=int(stuck),
        limit=stack_limit(len(hands), variant.removeprefix("standard")),
    )
    if flaw := _flaw_on_table(fields) or _flaw_in_turn(fields) or _flaw_in_stuck(fields):
        raise ValueError(f"That position is impossible: {flaw}.")
    return fields


def _check_table(players: int, roles: Sequence[str]) -> None:
    if players not in TABLE_SIZES:
        raise ValueError(f"Multi-Stacks is for 2, 3 or 4 players, not {players}.")
    if sorted(roles) != sorted(roles_in_use(players)):
        raise ValueError(
            f"{players} players use each of these roles once: {', '.join(roles_in_use(players))}."
        )


def _flaw_on_table(fields: Fields) -> str | None:
    if not 1 <= len(fields.tops) <= fields.limit:
        return (
            f"this game must have {f'from 1 to {fields.limit} stacks' if fields.limit > 1 else 'one stack'}"
        )
    if any(hand.bit_count() > HAND_LIMIT for hand in fields.hands):
        return f"a hand holds at most {HAND_LIMIT} cards"
    if fields.player >= len(fields.hands):
        return f"there is no seat {fields.player}"
    return None


def _flaw_in_turn(fields: Fields) -> str | None:
    hands, players = fields.hands, len(fields.hands)
    if (fields.phase == "over") != (not any(hands) or fields.stuck == players):
        return "the phase is 'over' exactly when every hand is empty or every player is stuck"
    if fields.phase == "start":
        undealt = len(CARDS) - DEALT * players - 1
        if (
            fields.player
            or {hand.bit_count() for hand in hands} != {DEALT}
            or fields.pile.bit_count() != undealt
        ):
            return f"at the start seat 0 acts, each hand has {DEALT} cards and the pile has {undealt}"
    takers = sum(1 << seat for seat in range(players) if hands[seat] and seat != fields.player)
    if fields.given & ~takers:
        return "each seat after 'give:' must be another seat than the giver's, and must hold a card"
    return None


def _flaw_in_stuck(fields: Fields) -> str | None:
    hands, players = fields.hands, len(fields.hands)
    if fields.stuck > players:
        return f"only {players} players can be stuck"
    if fields.stuck and (fields.phase not in ("draw", "over") or not any(hands)):
        return "nobody counts as stuck at the start, or once a card has been played"
    for ago in range(1, fields.stuck + 1):
        seat = (fields.player - ago) % players
        hand, followers = hands[seat], FOLLOWERS[fields.roles[seat]]
        can_open = hand and len(fields.tops) < fields.limit
        can_draw = fields.pile and hand.bit_count() < HAND_LIMIT
        if can_open or can_draw or any(hand & followers[top] for top in fields.tops):
            return f"seat {seat} counts as stuck, but could play or draw"
    return None


def _cards(text: str) -> list[Card]:
    return [] if text == "-" else [find_card(name) for name in text.split(",")]


def _listed(words: Iterable[str]) -> str:
    return ",".join(words) or "-"


def _bits(cards: Iterable[Card]) -> int:
    return sum(card.bit for card in cards)


def _numbers(cards: Iterable[Card]) -> bytes:
    return bytes(card.number for card in cards)
