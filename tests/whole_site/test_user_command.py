import httpx

from tests.live import PASSWORD, answer


def test_the_link_of_a_new_account_sets_its_password_and_its_token_outlasts_that(site):
    account = site.account("invited")
    with httpx.Client(timeout=60, trust_env=False) as browser:
        browser.get(account["link"])
        form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "password": PASSWORD}

        assert browser.post(account["link"], data=form).status_code == 302

    assert answer(site.client(token=account["token"]).get("/me"))["name"] == "invited"
