"""The one verdict on a fix. It is unsafe until the conditions of each of its edits are shown.

Each `of_` function takes one kind of edit, and yields a phrase for each condition that it cannot
show. It raises `NoFix` where the edit must not be made at all. docs/fixes.md has the promise.
"""
