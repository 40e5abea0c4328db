"""Tests of the driver, which chooses what is run and from where."""
