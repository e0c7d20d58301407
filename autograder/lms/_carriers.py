"""Puts a feedback page inside a file of another kind."""

import io
import json
import zipfile


def as_zip(page: bytes) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("feedback.html", page)
    return content.getvalue()


def as_notebook(page: bytes) -> bytes:
    """One cell, whose output is the page."""
    shown = {"output_type": "display_data", "metadata": {}, "data": {"text/html": page.decode()}}
    cell = {"cell_type": "code", "id": "feedback", "source": "# Your feedback"}
    cells: list[object] = [{**cell, "metadata": {}, "execution_count": None, "outputs": [shown]}]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}).encode()
