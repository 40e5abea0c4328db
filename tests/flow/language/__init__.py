"""Tests of the meaning given to expressions and statements."""
