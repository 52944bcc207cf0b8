from tests.routes import call


def test_a_match_has_the_contracts_shape_and_no_deal_before_it_is_played(clients, ids):
    match = clients["owner"].get(f"/api/v1/matches/{ids['match']}").json()
    waiting = (
        clients["organiser"].get(f"/api/v1/matches?tournament={ids['comparison']}&limit=1&offset=1").json()
    )

    assert (match["status"], match["seats"], match["scores"], match["winner"]) == (
        "finished",
        ["bot", "house:random"],
        [0, 7],
        1,
    )
    assert match["fault"] | {"detail": ""} == {
        "seat": 0,
        "kind": "crash",
        "message": "Crashed.",
        "detail": "",
    }
    assert match["fault"]["detail"].startswith("bot.py:9: ValueError")
    assert match["logs"] == ["hush-log\n", ""]
    assert (waiting["count"], len(waiting["items"]), waiting["items"][0]["status"]) == (16, 1, "waiting")
    assert not {"setup", "seat_records"} & waiting["items"][0].keys()


def test_logs_can_be_left_out_of_matches(clients, ids):
    played = ids["played"]
    for path in ("/matches", f"/matches/{ids['match']}", f"/tournaments/{played}/replays.jsonl"):
        whole, brief = (
            call(clients["owner"], {}, "GET", path + end, [], None)[1] for end in ("", "?logs=false")
        )

        assert ("hush-log" in whole, "hush-log" in brief) == (True, False)
        assert whole.count('"actions"') == brief.count('"actions"')
