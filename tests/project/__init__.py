"""Tests of following imports into the other modules of a project."""
