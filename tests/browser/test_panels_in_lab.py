import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.answers import EXERCISES
from tests.support.browser import jupyterlab
from tests.support.panels import block_turn, fresh_panel, press, settled, write_gallery

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def gallery(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    with jupyterlab(folder, browser) as lab:
        notebook = lab.open(write_gallery(folder), width=800)
        notebook.run(0)
        yield notebook
        assert lab.outside == []


def test_a_whole_block_game_by_clicking(gallery):
    panel = fresh_panel(gallery, "game")
    assert any(block_turn(panel).startswith("Game over") for _ in range(30))
    assert "Player 2 laid" in panel.get_by_role("group", name="Move log").inner_text()
    assert "Player 1 to play" in press(panel, "Undo")


@pytest.mark.parametrize("name", ["play_pig", "pig"])
def test_a_whole_pig_game_by_clicking(gallery, name):
    panel = fresh_panel(gallery, name)
    panel.get_by_label("Play to").select_option("20")
    settled(panel)
    assert any("Game over" in press(panel, move) for move in ["Roll", "Roll", "Roll", "Hold"] * 30)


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


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_every_panel_fits_800_pixels_and_has_no_serious_violation(gallery, theme):
    gallery.set_theme(theme)
    for name in EXERCISES:
        panel = fresh_panel(gallery, name)
        assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth"), name
    found = Axe().run(gallery.page, context=".by-panel", options={}).response
    assert found["passes"]
    serious = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
