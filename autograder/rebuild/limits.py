"""How much of a download or a hand-in is read."""

from traitlets import Float, Integer, Unicode
from traitlets.config import Configurable

MEGABYTE = 1_000_000


class InputLimits(Configurable):
    """How much is read. Set them in nbgrader_config.py: `c.InputLimits.file_megabytes = 200`."""

    file_megabytes = Float(100, help="The largest single file.").tag(config=True)
    hand_in_megabytes = Float(300, help="All that is read of one hand-in.").tag(config=True)
    hand_in_files = Integer(200, help="Notebooks, scripts and zips in a hand-in.").tag(config=True)
    zip_megabytes = Float(20_000, help="What one zip may unpack to.").tag(config=True)
    zip_entries = Integer(100_000, help="Entries in one zip.").tag(config=True)
    zip_depth = Integer(3, help="Zips inside zips, in a hand-in.").tag(config=True)
    folder_depth = Integer(20, help="Folders inside folders.").tag(config=True)
    cells = Integer(2_000, help="Cells in one notebook.").tag(config=True)
    text_megabytes = Float(1, help="Code and prose in one notebook or script.").tag(config=True)
    zip_encoding = Unicode(
        "", help="The code page of names in old zips, such as cp932. Guessed if empty."
    ).tag(config=True)


def too_large(size: int, limits: InputLimits) -> str:
    """Why a file of `size` bytes is refused, or the empty string."""
    if size <= limits.file_megabytes * MEGABYTE:
        return ""
    return (
        f"its {size / MEGABYTE:,.1f} MB are past the limit of {limits.file_megabytes:,g} MB "
        "(InputLimits.file_megabytes)"
    )
