"""The classic slips, and what a trace in the browser shows of them."""

from tests.support.answers import edited

SLIPS = {
    "default": edited("board", "__init__(self)", "__init__(self, line=[])").replace(
        "self._line = []", "self._line = line"
    ),
    "class": edited("hand", "    def __init__", "    _tiles = []\n\n    def __init__").replace(
        "self._tiles = list(dlist)", "for d in dlist:\n            self._tiles.append(d)"
    ),
    "self": edited("domino", "self._left, self._right = p", "_left, _right = p"),
    "invert": edited(
        "domino",
        "return domino((self._right, self._left))",
        "self._left, self._right = self._right, self._left\n        return self",
    ),
}
# Goes by where each arrow is drawn, and not by the data behind it.
_ARROWS = """(trace) => [...trace.querySelectorAll(".by-sheet > svg path")].map((path) => {
  const near = (selector, along) => {
    const { x, y } = path.getPointAtLength(along).matrixTransform(path.getScreenCTM());
    return [...trace.querySelectorAll(selector)].find((each) => {
      const { left, right, top, bottom } = each.getBoundingClientRect();
      return left - 9 < x && x < right + 9 && top < y && y < bottom;
    });
  };
  const title = (node) => node.closest(".by-box").firstChild.firstChild.textContent;
  const row = near(".by-rows > div", 0);
  const box = near(".by-box", path.getTotalLength() - 7);
  return [title(box), `${title(row)}: ${row.firstChild.textContent}`];
})"""


def step_through(output):
    output.get_by_role("button", name="Step through").click()
    return output.locator(".by-viewer")


def arrows_of(trace):
    """For each title of a box, the rows whose arrows end at such a box."""
    found = {}
    for target, source in sorted(trace.evaluate(_ARROWS)):
        found.setdefault(target, []).append(source)
    return found
