"""Run fixtures in scratch folders and report the harm that they do. See docs/proofs.md.

Apart from `batch`, which the tests call, these modules run in a child process, perhaps on Windows
CPython, and need only the standard library.
"""
