import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import jupyterlab
from tests.support.panels import PANELS, block_turn, fresh_panel, press, settled, write_gallery

pytestmark = pytest.mark.browser

ROOM = "notebook => notebook.closest('.jp-NotebookPanel').clientHeight - 60"
COUNT_DICE = """panel => {
  panel.counts = new Set();
  const count = () => panel.counts.add(panel.querySelectorAll(".by-dice svg").length);
  new MutationObserver(count).observe(panel, { childList: true, subtree: true });
}"""


@pytest.fixture(scope="module")
def gallery(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    with jupyterlab(folder, browser) as lab:
        notebook = lab.open(write_gallery(folder), width=800)
        notebook.page.emulate_media(reduced_motion="reduce")
        notebook.run(0)
        yield notebook
        assert lab.outside == []


def test_a_whole_block_game_by_clicking(gallery):
    panel = fresh_panel(gallery, "game")
    assert any(block_turn(panel).startswith("Game over") for _ in range(30))
    assert "Player 2 laid" in panel.get_by_role("group", name="Move log").inner_text()
    assert "Player 1 to play" in press(panel, "Undo")


@pytest.mark.wide
@pytest.mark.parametrize("name", ["play_pig", "pig"])
def test_a_whole_pig_game_by_clicking(gallery, name):
    panel = fresh_panel(gallery, name)
    panel.get_by_label("Play to").select_option("20")
    settled(panel)
    assert any("Game over" in press(panel, move) for move in ["Roll", "Roll", "Roll", "Hold"] * 30)
    expect(panel.locator(".by-won")).to_contain_text("wins with")


def test_a_double_click_is_one_move(gallery):
    pig = fresh_panel(gallery, "pig")
    pig.get_by_role("button", name="Roll").dblclick(delay=150)
    assert settled(pig) == "Rolled 2. The turn total is 2."
    hand = fresh_panel(gallery, "hand")
    hand.locator(".by-tile").first.dblclick(delay=150)
    settled(hand)
    expect(hand.locator(".by-tile")).to_have_count(6)


def test_the_computers_dice_come_one_by_one(gallery):
    panel = fresh_panel(gallery, "pig")
    panel.evaluate(COUNT_DICE)
    gallery.page.emulate_media(reduced_motion="no-preference")
    said = press(panel, "Hold")
    gallery.page.emulate_media(reduced_motion="reduce")
    assert said.endswith("Player 1 threw 2, 3, 1: lost 5, still has 0.")
    assert panel.evaluate("panel => [...panel.counts]") == [0, 1, 2, 3]


@pytest.mark.long
@pytest.mark.parametrize("players", ["2", "4"])
def test_a_whole_game_fits_a_small_screen_and_its_buttons_stay_still(gallery, players):
    gallery.page.set_viewport_size({"width": 1366, "height": 768})
    panel, places = fresh_panel(gallery, "game"), set()
    panel.get_by_label("Players").select_option(players)
    while not settled(panel).startswith("Game over"):
        block_turn(panel)
        whole, undo = panel.bounding_box(), panel.get_by_role("button", name="Undo").bounding_box()
        places.add((round(undo["x"] - whole["x"]), round(undo["y"] - whole["y"])))
        assert whole["height"] < gallery.page.locator(".jp-Notebook").first.evaluate(ROOM)
    gallery.page.set_viewport_size({"width": 800, "height": 900})
    assert len(places) == 1


def test_moves_by_keyboard_reach_the_panel_and_not_the_notebook(gallery):
    panel, keys = fresh_panel(gallery, "board"), gallery.page.keyboard
    cells = gallery.page.locator(".jp-Cell").count()
    panel.get_by_role("button", name="Lay all 28").focus()
    for key in ["Tab", "Tab", "b", "Space"]:
        keys.press(key)
    assert "Tile 0-1 is chosen" in settled(panel)
    for key in [*["Shift+Tab"] * 5, "Enter"]:
        keys.press(key)
    assert "gave True" in settled(panel)
    expect(panel.get_by_role("img", name="Line 0-1")).to_be_visible()
    assert gallery.page.locator(".jp-Cell").count() == cells


def test_a_block_game_can_be_finished_with_the_enter_key_alone(gallery):
    panel = fresh_panel(gallery, "game")
    panel.get_by_role("button", name=", fits").first.focus()
    assert any(
        gallery.page.keyboard.press("Enter") or "Game over" in settled(panel) for _ in range(40)
    )


def test_the_slider_moves_by_keyboard(gallery):
    panel = fresh_panel(gallery, "pig_strategy")
    panel.get_by_role("slider").press("ArrowRight")
    assert settled(panel).startswith("Holding at 21")


@pytest.mark.wide
@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_every_panel_fits_800_pixels_and_has_no_serious_violation(gallery, theme):
    gallery.set_theme(theme)
    for name in PANELS:
        panel = fresh_panel(gallery, name)
        assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth"), name
    found = Axe().run(gallery.page, context=".by-panel", options={}).response
    assert found["passes"]
    serious = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
