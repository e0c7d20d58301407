"""Builds the JupyterLite site, on which a student needs nothing but a browser."""
