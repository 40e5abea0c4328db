"""Tests of the analysis, layer by layer. They run it in this process, and never run the code."""
