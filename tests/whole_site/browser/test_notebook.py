"""The drawings that `arena.lab` gives to a notebook."""

from playwright.sync_api import expect

from arena.lab import play
from bots.api import Bot
from tests.whole_site.browser.steps import HOSTILE


def first_action(game):
    return type(f'">{HOSTILE}', (Bot,), {"game": game, "choose": lambda _, state: state.legal_actions()[0]})


def test_several_drawings_on_a_page_keep_to_themselves_and_fit_their_frames(browser):
    duel, cards = (play(*[first_action(game)] * 2, seed=1) for game in ("run", "multistacks"))
    with browser.new_context(offline=True) as context:
        page, problems = context.new_page(), []
        context.on("console", lambda message: message.type == "error" and problems.append(message.text))
        context.on("weberror", lambda error: problems.append(str(error.error)))
        page.set_content("".join(one._repr_html_() for one in (duel, duel, duel.board(3), cards.board(0))))
        first, second, position, table = frames = page.main_frame.child_frames

        first.get_by_label("Next action").click()
        page.keyboard.press("ArrowRight")

        expect(first.locator(".piece")).to_have_count(2)
        expect(second.locator(".counter")).to_have_text(f"0 / {len(duel.actions)}")
        expect(position.locator(".piece")).to_have_count(3)
        expect(table.locator(".felt")).to_contain_text(HOSTILE)
        for frame in frames:
            frame.frame_element().scroll_into_view_if_needed()
            frame.wait_for_function("() => Math.abs(innerHeight - document.body.scrollHeight) <= 2")
        assert (page.locator("body > :not(iframe)").count(), problems) == (0, [])
