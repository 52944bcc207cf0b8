from tests.live import PASSWORD, answer


def test_the_link_of_a_new_account_sets_its_password_and_its_token_outlasts_that(site):
    account = site.account("invited")

    browser = site.fill_in(account["link"], password=PASSWORD)

    assert "invited" in browser.get("/account").text
    assert answer(site.client(token=account["token"]).get("/me"))["name"] == "invited"
