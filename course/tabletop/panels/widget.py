"""Shows a table as a widget, and passes its clicks back."""

from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Unicode

from tabletop.panels.table import Table

_HERE = Path(__file__).parent


class Panel(AnyWidget):
    _esm = (_HERE / "panel.js").read_text(encoding="utf-8")
    _css = (_HERE / "panel.css").read_text(encoding="utf-8")
    html = Unicode().tag(sync=True)

    def __init__(self, table: Table) -> None:
        super().__init__(html=table.html())
        self._table = table
        self.on_msg(self._answer)

    def _answer(self, widget: object, message: dict[str, str], buffers: object) -> None:
        # A widget's handler swallows exceptions, so whatever goes wrong is shown in the panel.
        table, values = self._table, self._table.values
        try:
            table.act(message["control"], message["value"])
            self.html = table.html()
        except Exception as error:
            table.values = values
            table.trouble = (f"The panel could not show that ({error!r}). Run its cell again.",)
            self.html = table.html()
        self.send("answered")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        text = f"{self._table.title}. Run this cell in JupyterLab to play."
        return data | {"text/plain": text, "image/svg+xml": self._table.picture}, metadata
