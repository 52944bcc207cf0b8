"""The shape of a knockout: who meets whom, and what the rounds are called."""

from collections.abc import Callable, Sequence

from tournaments.formats.match_ups import Basis, MatchUp

THIRD_PLACE = "Third place"
_LAST_ROUNDS = ("Final", "Semi-final", "Quarter-final")


def depth(entrants: int) -> int:
    return max(0, entrants - 1).bit_length()


def has_third_place(entrants: int) -> bool:
    """With fewer than four entrants, at most one semi-final has a loser."""
    return entrants >= 4


def round_title(rounds_left: int) -> str:
    return _LAST_ROUNDS[rounds_left] if rounds_left < len(_LAST_ROUNDS) else f"Round of {2 << rounds_left}"


def seed_order(rounds: int) -> list[int]:
    """Lists the seeds from the top down, so that the best meet last: 1, 8, 4, 5, 2, 7, 3, 6."""
    order = [1]
    for _ in range(rounds):
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return order


def fill(
    entrants: Sequence[int], third_place: bool, settle: Callable[[MatchUp, bool], MatchUp]
) -> list[MatchUp]:
    """Returns every match-up and bye in order, given the entrants in the order of their seeds.

    `settle` adds the result to a match-up whose players are known. Its second argument says whether the
    match-up is their last.
    """
    rounds, seeds = depth(len(entrants)), {player: seed for seed, player in enumerate(entrants, 1)}
    bracket: list[MatchUp] = []
    numbers = iter(range(1, len(entrants) + 1))

    def add(round: int, slot: int, title: str, players: Sequence[int | None], is_ready: bool) -> MatchUp:
        one, other = players
        is_bye = round == 0 and other is None
        match_up = MatchUp(
            number=None if is_bye else next(numbers),
            round=round,
            slot=slot,
            title=title,
            players=(one, other),
            seeds=(None if one is None else seeds[one], None if other is None else seeds[other]),
            winner=one if is_bye else None,
            decided_by=Basis.BYE if is_bye else None,
        )
        bracket.append(settle(match_up, round == rounds - 1) if is_ready and not is_bye else match_up)
        return bracket[-1]

    # Each place in a round holds the player who comes there, and whether that is known yet.
    places = [(entrants[seed - 1] if seed <= len(entrants) else None, True) for seed in seed_order(rounds)]
    played: list[MatchUp] = []
    for round in range(rounds):
        if round == rounds - 1 and third_place and has_third_place(len(entrants)):
            add(
                round,
                1,
                THIRD_PLACE,
                [match_up.loser for match_up in played],
                all(match_up.decided_by for match_up in played),
            )
        pairs = enumerate(zip(places[::2], places[1::2], strict=True))
        played = [
            add(
                round,
                slot,
                round_title(rounds - 1 - round),
                [upper, lower],
                is_upper_known and is_lower_known,
            )
            for slot, ((upper, is_upper_known), (lower, is_lower_known)) in pairs
        ]
        places = [(match_up.winner, match_up.decided_by is not None) for match_up in played]
    return bracket
