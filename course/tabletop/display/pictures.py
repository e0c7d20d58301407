"""Chooses the tiles or dice that go with a failing case."""

import re

from tabletop.drawing import dice_svg, line_svg, pairs_in, tiles_svg

_MOST = 28
_QUOTED = re.compile(r"'[^']*'")
_BUILT = re.compile(r"domino\(\((\d), (\d)\)\)")
_FACES = re.compile(r"faces=\[([\d, ]+)\]")


def of_value(text: str) -> str:
    """Each line or hand that a value's text names."""
    return "".join(
        (line_svg if "][" in part else tiles_svg)(pairs[:_MOST])
        for part in _QUOTED.findall(text)[:5]
        if (pairs := pairs_in(part))
    )


def of_scenario(scenario: str) -> str:
    """The dice that a scenario throws, or the few tiles that it builds."""
    script = _FACES.search(scenario)
    faces = re.findall(r"\d", script[1]) if script else re.findall(r"\.roll\((\d)\)", scenario)
    if faces:
        return dice_svg(map(int, faces[:_MOST]))
    tiles = list(dict.fromkeys((int(a), int(b)) for a, b in _BUILT.findall(scenario)))
    return tiles_svg(tiles) if 0 < len(tiles) <= 7 else ""
