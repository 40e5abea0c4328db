"""Tests of the values, states and paths that the interpreter computes with."""
