"""Retakes the pictures in docs/images: python -m tools.screenshots [FOLDER]

Given a folder, it puts them there instead, with every panel in both themes.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.synthetic import Work
from autograder.course.folder import Course
from tests.support.answers import edited
from tests.support.browser import chromium, jupyterlab
from tests.support.commands import REPOSITORY, boneyard
from tests.support.downloads import write_files
from tests.support.panels import PANELS, block_turn, fresh_panel, press, write_gallery
from tests.support.traces import SLIPS, step_through
from tools import page_screenshots

_WARM_UP = {
    "board": ["Lay all 28"],
    "play_pig": ["Roll"] * 2,
    "pig": ["Roll", "Hold", "Roll"],
    "domino_player": ["Next"] * 5,
}


def lessons(lab, out):
    game = lab.open("04-game.ipynb", width=1000, height=760)
    game.set_text('panel("game"', 'panel("game", seed=4)')
    game.run("setup", "game")
    panel = fresh_panel(game, "game")
    for _ in range(3):
        block_turn(panel)
    panel.evaluate("panel => panel.scrollIntoView({block: 'center'})")
    game.screenshot(out / "game.png")
    board = lab.open("03-board.ipynb", width=900)
    board.set_text("board", edited("board", "d if d.right == self.left else d.invert()", "d"))
    board.run("setup", "board", "board-turn")
    board.screenshot(out / "check.png", board.cell("board-turn"))
    board.page.set_viewport_size({"width": 1050, "height": 900})
    board.set_text("board", SLIPS["default"])
    board.run("board")
    board.screenshot(out / "trace.png", step_through(board.output("board")))


def panels(notebook, out):
    notebook.run(0)
    for theme in ("Light", "Dark"):
        notebook.set_theme(theme)
        for name in PANELS:
            panel = fresh_panel(notebook, name)
            for button in _WARM_UP.get(name, []):
                press(panel, button)
            notebook.screenshot(out / f"{name}-{theme}.png", panel)


def main(out, with_panels):
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch, chromium() as browser:
        boneyard(Path(scratch), "demo", "course")
        course = Course.open(Path(scratch, "course"))
        folder = shutil.copytree(course.release("dominoes"), Path(scratch, "dominoes"))
        write_files(folder, Work(course, "dominoes").solved().files())
        with jupyterlab(folder, browser) as lab:
            lessons(lab, out)
            if with_panels:
                panels(lab.open(write_gallery(folder), width=800), out)
        page_screenshots.take(course, browser, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else REPOSITORY / "docs" / "images", bool(sys.argv[1:]))
