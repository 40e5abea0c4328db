"""Tests of the machine, and of what it does with conditions, files and paths."""
