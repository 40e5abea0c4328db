"""From `pyproject.toml` and the command line to the settings of each file."""
