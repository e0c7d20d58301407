"""Tiles and dice as SVG: self-contained, labelled, and legible on a light or a dark page."""

from tabletop.drawing.pictures import dice_svg, line_svg, tiles_svg
from tabletop.drawing.things import draw, pairs_in

__all__ = ["dice_svg", "draw", "line_svg", "pairs_in", "tiles_svg"]
