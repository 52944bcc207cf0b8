"""The addresses of pages."""

_GENERAL = """
    / /healthz /bots /bots?mine /bots?q=a /matches /matches?fault=any /tournaments
    /tournaments?kind=comparison /tournaments?kind=series /write /upload /package /login /sign-up /account
    /organise /organise/users /organise/status /organise/class /organise/teams /team /api/v1/docs
    /manual
"""
_BY_KIND = {
    "games": "/leaderboards/{} /leaderboards/{}/games.csv /rules/{} /play/{} /write/{} /tournaments/new/{}",
    "bots": "/bots/{} /matches?bot={}",
    "versions": "/versions/{} /versions/{}/source.zip /versions/{}/diff",
    "matches": "/matches/{}",
    "sample matches": """
        /matches/{}/trial /matches/{}/replay.json /matches/{}/replay.html
    """,
    "tables": "/tables/{} /tables/{}/state",
    "tournaments": """
        /tournaments/{} /matches?tournament={} /tournaments/{}/games.csv
        /tournaments/{}/replays.jsonl /tournaments/{}/marks.csv /tournaments/{}/sources.zip
        /tournaments/{}/marks /tournaments/{}/copying /tournaments/{}/show /tournaments/{}/edit
    """,
}


def general_pages():
    return _GENERAL.split()


def pages_of(kind, key):
    return [path.format(key) for path in _BY_KIND[kind].split()]
