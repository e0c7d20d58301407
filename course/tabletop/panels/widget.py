"""Shows a panel's state as a widget, and passes its clicks back."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from IPython.display import display
from ipywidgets import Widget, widget_serialization
from traitlets import Dict, Instance

from tabletop.display.html import render
from tabletop.panels.state import PanelState

_HERE = Path(__file__).parent
_TO_PLAY = "To play, run this lesson's first cell, then your answer cell, then this one."


class Channel(Widget):
    """Carries the clicks and the HTML.

    It is a plain widget because anywidget's own drops every message for good if the page took
    more than two seconds to load its script.
    """

    answer = Dict().tag(sync=True)

    def __init__(self, state: PanelState) -> None:
        super().__init__(answer={"number": 0, "frames": [state.html()]})
        self._state = state
        self.on_msg(self._pass_on)

    def _pass_on(self, widget: object, message: dict[str, str], buffers: object) -> None:
        # A widget's handler swallows exceptions, so whatever goes wrong is shown in the panel.
        state, values = self._state, self._state.values
        try:
            state.act(message["control"], message["value"])
            frames = [*state.frames, state.html()]
        except (Exception, KeyboardInterrupt) as error:
            state.values = values
            state.trouble = (f"The panel could not show that ({error!r}). Run its cell again.",)
            frames = [state.html()]
        self.answer = {"number": self.answer["number"] + 1, "frames": frames}


class Panel(AnyWidget):
    _esm = (_HERE / "panel.js").read_text(encoding="utf-8")
    _css = "".join(path.read_text(encoding="utf-8") for path in sorted(_HERE.glob("*.css")))
    channel = Instance(Channel).tag(sync=True, **widget_serialization)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": ""}, metadata


def show_panel(state: PanelState) -> None:
    """A still picture, then the widget. The picture is seen wherever the widget cannot run."""
    picture = b64encode(state.picture.encode()).decode()
    still = render("panels/still.html", state=state, picture=picture, to_play=_TO_PLAY)
    display({"text/plain": f"{state.title}. {_TO_PLAY}", "text/html": still}, raw=True)
    display(Panel(channel=Channel(state)))
