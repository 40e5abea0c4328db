"""Jupyter notebooks: their code cells as one text, and edits carried back into the JSON."""
