import pytest

from tournaments.play.results import Result
from tournaments.ratings import results_csv
from tournaments.sheets import BadSheet, csv_lines

EXPORT = (
    "white,brown,result,pair,match\n"
    "zoé/My bot v2,house:greedy,1-0,77,1\n"
    "house:greedy,zoé/My bot v2,1/2-1/2,77,2\n"
    "house:greedy,bo/b v1,0-1,78,3\n"
)
READ = (
    ["zoé/My bot v2", "house:greedy", "bo/b v1"],
    [Result(0, 1, 1, 0), Result(1, 0, 0.5, 0), Result(1, 2, 0, 1)],
)


def read_results(data):
    file = results_csv.read_results(data)
    return file.names, file.results


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_encodings_and_delimiters_are_recognised(encoding, delimiter):
    assert read_results(EXPORT.replace(",", delimiter).encode(encoding)) == READ


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize(("rows_before", "padding"), [(0, ""), (0, "\x1a"), (0, "\0" * 400), (30_000, "")])
def test_a_lone_accented_name_is_read_rightly(encoding, rows_before, padding):
    text = "white,brown,result\n" + "a,b,1-0\n" * rows_before + "Núñez,b,1-0\n" + padding
    assert "Núñez" in read_results(text.encode(encoding))[0]


@pytest.mark.parametrize(
    "text",
    [
        EXPORT.replace("\n", "\r\n"),
        EXPORT.replace("\n", "\r"),
        EXPORT.replace("\n", "\n,,,,\n\n"),
        EXPORT.replace(",", " , "),
        EXPORT.replace("77", "4.61169E+18"),
        EXPORT.replace("77", "\uff17\uff17", 1).replace("greedy", "greedy\0", 1),
        EXPORT.replace("white,brown,result,pair", "White,BROWN,Result,Pair"),
        EXPORT.replace("white,brown", "White,Black"),
        EXPORT.replace(",3\n", ',"A game:\n[Event ""Cup""]\n1. e4"\n'),
        EXPORT.replace("1/2-1/2", "½-½").replace("1-0", "1 \N{EN DASH} 0").replace("0-1", "'0-1"),
        EXPORT.replace("1/2-1/2", '"0,5-0,5"'),
        EXPORT.replace("é", "e\N{COMBINING ACUTE ACCENT}", 1),
        EXPORT + "\ufeffwhite,brown,result,pair,match\n",
        "Results; white, brown and more\n\n" + EXPORT,
        "sep=~\n" + EXPORT.replace(",", "~"),
    ],
)
def test_what_a_spreadsheet_does_to_the_file_changes_nothing(text):
    assert read_results(text.encode()) == READ


def test_columns_may_come_in_any_order_and_without_pairs_games_stand_alone():
    assert read_results(b"result,brown,white\n1-0,b,a\n0-1,b,a\n") == (
        ["a", "b"],
        [Result(0, 1, 1, 0), Result(0, 1, 0, 1)],
    )


def test_a_pair_joins_only_games_of_the_same_two_bots():
    _, results = read_results(
        b"white,brown,result,pair\na,b,1-0,1\nb,a,1-0,1\na,c,1-0,1\na,b,1-0,\na,b,1-0\n"
    )
    assert [game.deal for game in results] == [0, 0, 1, 2, 3]


def test_more_names_than_can_be_fitted_are_refused_with_the_limit():
    rows = "".join(f"a{number},b{number},1-0\n" for number in range(15_000))
    with pytest.raises(BadSheet, match="20,000"):
        read_results(f"white,brown,result\n{rows}".encode())


def test_a_header_alone_is_no_games():
    assert read_results(b"white,brown,result\n") == ([], [])


@pytest.mark.parametrize("date", ["Jan-00", "01-Jan", "1/1/2000", "2000-01-01 00:00:00", "01. Feb", "36526"])
def test_a_result_turned_into_a_date_is_refused_with_its_row(date):
    with pytest.raises(BadSheet, match=r"Row 5: .*date"):
        read_results(f"Title\n\nwhite,brown,result\na,b,1-0\na,b,{date}\n".encode())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "No row"),
        (b"white,red,result\na,b,1-0", "Row 1 lacks 'brown'"),
        (
            b'[Event "Cup"]\r\n[White "a"]\r\n[Black "b"]\r\n[Result "1-0"]\r\n\r\n1. e4 1-0',
            "PGN",
        ),
        (b"bot,partner,lineup,players,won\na,a,alone,2,1", "Row 2.*'alone'.*'lineup'"),
        (b"bot,partner,lineup,players,won\na,a,self,0,1", "Row 2.*'0'.*'players'"),
        (b"bot,partner,lineup,players,won\na,a,self,2,maybe", "Row 2.*'maybe'.*'won'"),
        (b"white,brown,result,white_standing\na,b,1-0,settled", "changed"),
        (b"white,brown,result,white_standing,ruler=[]\n", "changed"),
        (b"white,brown,result,White Standing,Ruler=[]\n", "changed"),
        (b"white,brown,result,Result\n", "two .*'result'"),
        (b"white,brown,result\na,b,draw", "Row 2.*'draw'"),
        (b"white,brown,result\na,b,1-1", "Row 2.*'1-1'"),
        (b"white,brown,result\na,,1-0", "Row 2.*nothing.*'brown'"),
        (b"white,brown,result\na,b", "Row 2.*nothing.*'result'"),
        (b"white,brown,result\na,a,1-0", "Row 2.*'a'.*both"),
        (b'white,brown,result\n"a,b,1-0\nb,a,1-0', "Row 2.*CSV"),
        (b"PK\x03\x04", "as CSV"),
        (b"\x81\x8d", "not text"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(data, message):
    with pytest.raises(BadSheet, match=message):
        read_results(data)


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    lines = csv_lines(["name", "margin"], [["=1+1", -3], [" @x", None], ["\tx", 1.5], ["a-b", 0]])
    assert list(lines) == ["name,margin\r\n", "'=1+1,-3\r\n", "' @x,\r\n", "'\tx,1.5\r\n", "a-b,0\r\n"]


@pytest.mark.parametrize("name", ["=SUM(A1)", "+a", "-a", "@a", "'=a", "'a", 'a,"b";c', "a\nb", "007"])
def test_a_name_survives_export_and_reading(name):
    text = "".join(csv_lines(["white", "brown", "result"], [[name, "other", "1-0"]]))
    assert read_results(text.encode())[0] == [name, "other"]
