"""Tests of the ways in: the command, flake8, pre-commit and the API."""
