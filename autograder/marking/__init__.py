"""Marking by hand: the marking page, and sheets for assistants."""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    """Lets any Jupyter Server, such as a person's own on JupyterHub, serve the marking page."""
    return [{"module": "autograder.marking.server"}]
