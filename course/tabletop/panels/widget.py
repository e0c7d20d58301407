"""Shows a table as a widget, and passes its clicks back."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from IPython.display import display
from ipywidgets import Widget, widget_serialization
from traitlets import Dict, Instance

from tabletop.display.html import render
from tabletop.panels.table import Table

_HERE = Path(__file__).parent
_TO_PLAY = "To play, run this lesson's first cell, then your answer cell, then this one."


class Channel(Widget):
    """Carries the clicks and the HTML.

    It is a plain widget because anywidget's own drops every message for good if the page took
    more than two seconds to load its script.
    """

    answer = Dict().tag(sync=True)

    def __init__(self, table: Table) -> None:
        super().__init__(answer={"number": 0, "frames": [table.html()]})
        self._table = table
        self.on_msg(self._pass_on)

    def _pass_on(self, widget: object, message: dict[str, str], buffers: object) -> None:
        # A widget's handler swallows exceptions, so whatever goes wrong is shown in the panel.
        table, values = self._table, self._table.values
        try:
            table.act(message["control"], message["value"])
            frames = [*table.frames, table.html()]
        except (Exception, KeyboardInterrupt) as error:
            table.values = values
            table.trouble = (f"The panel could not show that ({error!r}). Run its cell again.",)
            frames = [table.html()]
        self.answer = {"number": self.answer["number"] + 1, "frames": frames}


class Panel(AnyWidget):
    _esm = (_HERE / "panel.js").read_text(encoding="utf-8")
    _css = "".join(path.read_text(encoding="utf-8") for path in sorted(_HERE.glob("*.css")))
    channel = Instance(Channel).tag(sync=True, **widget_serialization)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": ""}, metadata


def show_table(table: Table) -> None:
    """A still picture, then the widget. The picture is seen wherever the widget cannot run."""
    picture = b64encode(table.picture.encode()).decode()
    still = render("panels/still.html", table=table, picture=picture, to_play=_TO_PLAY)
    display({"text/plain": f"{table.title}. {_TO_PLAY}", "text/html": still}, raw=True)
    display(Panel(channel=Channel(table)))
