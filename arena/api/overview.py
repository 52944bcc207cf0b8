"""What the API's description says once for all routes. Each route's own text is its docstring."""

DESCRIPTION = """\
Programs can use the site through this API. Every route is under `/api/v1`, with no slash at the end. You can
try the routes in a browser at `/api/v1/docs`, and `/api/v1/openapi.json` describes them for programs. Signing
up, logging in and setting a password are possible only on the site's pages.

## Tokens

Make a token on your account page, and send it in the header `Authorization: Bearer TOKEN`. Setting a new
password revokes all of an account's tokens. This example uploads a bot:

```console
$ curl -H "Authorization: Bearer $ARENA_TOKEN" -F name=Scorer -F file=@mine.py $ARENA_URL/api/v1/bots
```

Each route says who may call it:

| Who | Means |
| --- | --- |
| Anyone | You need no token, unless the site is private. A wrong token is still refused. |
| Any account | You need a token. |
| The bot's owner | The bot's author, or a member of the team that is its author. |
| Organisers | The people who run the site's tournaments and accounts. |
| The staff | Organisers and assistants. |

## Requests and answers

- A request's body is JSON, unless the route takes a form with a file.
- A route that changes something refuses a parameter that it does not know, or that is in the wrong place.
  The answer says where the parameter belongs, and nothing is changed.
- A list comes as `{"items": [...], "count": N}`, where `count` is the length of the whole list. You get 100
  items at a time. In the query string, `limit` asks for up to 500 items and `offset` skips items.
- Times are in ISO 8601, such as `2030-05-17T23:59:00+01:00`. A time that you send without an offset is read
  in the tournament's `time_zone`. If that zone's clocks skip the time or show it twice, add the offset.
- A member called `bot`, `version`, `tournament` or `match` holds an id.
- Players and actions are counted from 0. The site's pages count them from 1.
- `low` and `high` are the ends of a likely range, which is a 95% interval.

Some names in the API differ from the words on the site's pages:

| In the API | On the pages |
| --- | --- |
| `match` | a game between bots |
| `/tables` | a game that you play yourself |
| `table`, `tables` in settings | a co-op difficulty, such as 2 players and 2 stacks |
| `seat` | a player |
| `fault` | a bot's error, such as a crash or a timeout |
| `ladder` | leaderboard games |
| `gauntlet` | an assignment |
| `entrant` | an entry |
| `hand-in` | a submission |
| `mark` | a grade |
| `tie` | a knockout's match-up |

## Refusals

A refusal gives its reason in `detail`. The reason is a sentence, except with the status 422. There it is a
list of problems, each with its place in `loc` and a sentence in `msg`.

| Status | Means |
| --- | --- |
| 400 | The site understood the request, and cannot do it. |
| 401 | The token is missing or not valid. |
| 403 | Your account may not do this. |
| 404 | The object does not exist, or you may not see it. |
| 413 | The request is too large. |
| 422 | A parameter is missing, unknown, in the wrong place or of the wrong type. |
| 429 | You have reached a limit. The header `Retry-After` says how many seconds to wait. |
| 503 | The site cannot reach its database, or cannot store what you sent. Try again later. |

Unless the site's operator has changed the limits, an account can start this much in an hour: 120 uploads,
240 test games, 120 games of its own against bots, 40 analyses, 5 new teams, and 30 comparisons, series and
practice runs together. A team's members share the limits on uploads, test games, analyses and comparisons.
"""

# The description lists its sections in this order. Each router names one of them as its tag.
TAGS = (
    "bots",
    "games and ratings",
    "analyses",
    "your own games",
    "tournaments",
    "assignments and grades",
    "copying",
    "the class list",
    "teams",
    "accounts and the site",
)
