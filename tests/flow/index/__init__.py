"""Tests of the module index."""
