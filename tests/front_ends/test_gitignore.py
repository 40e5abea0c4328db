"""What is skipped as ignored is what the real git ignores."""

import os
import random

import pytest

from tempsafe_lint.config.lookup import Lookup
from tempsafe_lint.config.options import Options
from tempsafe_lint.discovery.walk import discover
from tests.front_ends.project import posix_only

REPORTED = b"\0"
FOLDERS = ["", "a/", "ab/", "a/b/", "a/b/a/", "b.py/", "1/a/", "src/pkg/", "a /"]
NAMES = ["a", "ab", "aba", "1", "A", "\xe9", "-", "]", "[a", "!a", "#", "a b", "\\", "*"]
FILES = [f"{folder}{name}.py" for folder in FOLDERS for name in NAMES]
SIGNS = r"""
1 ? ?? .py .py *.py *.* src pkg é - ] ! # \ \* \! \# \\ {a,b} [
[ab] [!a] [^a] [a-c] [c-a] []] [!]] [a-] [-a] [\]] []-a] [a-c-1] [/] [*-\]] [[a]
[[:digit:]] [![:alpha:]] [[:upper:][:punct:]] [[:space:]-a] [[:nope:]a] [[:a] [[:]
"""
PIECES = [*"ab*" * 6, *SIGNS.split(), " ", "\\ "]
CHOSEN = [
    "*\n!/**/\n!*.*",
    "*\n!*/\n!a*.py",
    "/*\n!/a\n/a/*\n!/a/b",
    "a/**/\n",
    "a/**\n!a/**/\n!1.py",
    "**/a/**/a/*",
    "***/b/***",
    "**\\/a.py",
    "a//\n/\n!\n//a",
    "a.py\r1.py\nab.py\r\n",
    "\ufeffa.py  \na\\  ",
]


def random_line(choose):
    def name():
        # Git has changed its mind on two stars after other text, as in `a**/b`.
        text = "".join(choose.choices(PIECES, k=choose.randint(1, 3)))
        return "**" if choose.random() < 0.15 or "**" in text else text

    path = "/".join(name() for _ in range(choose.choice([1, 1, 1, 2, 2, 3, 4])))
    return choose.choice(["", "", "/", "!", "!/"]) + path + choose.choice(["", "", "/", "*", ".py"])


def kept(project):
    top = str(project.folder)
    found = discover([top], Lookup(Options(top), isolated=True), force_exclude=False)
    return {os.path.relpath(path, top) for path, _ in found}


@posix_only
def test_random_rules_agree_with_check_ignore(project):
    project.write(dict.fromkeys(FILES, "")).git("init", "--quiet")
    choose, counts = random.Random(0), set()

    def rules():
        return "\n".join(random_line(choose) for _ in range(choose.randint(1, 6)))

    cases = [(text, "", "") for text in CHOSEN] + [(rules(), rules(), rules()) for _ in range(150)]
    for case in cases:
        project.write(
            dict(zip([".gitignore", "a/.gitignore", ".git/info/exclude"], case, strict=True))
        )
        settings = "-c", "core.excludesFile=", "-c", "core.ignoreCase=false"
        words = *settings, "check-ignore", "--stdin", "-z"
        ignored = project.git(*words, stdin="\0".join(FILES), statuses=(0, 1)).split("\0")
        assert kept(project) == set(FILES) - set(ignored), case
        counts.add(len(ignored))
    assert len(counts) > 30  # the rules do match, and not all alike


def test_a_list_of_what_to_keep(project):
    project.write({".gitignore": CHOSEN[0], "src/pkg/a.py": REPORTED}).git("init", "--quiet")
    assert project.run().paths == project.run("src/pkg").paths == ["src/pkg/a.py"]


@pytest.mark.parametrize("kind", ["worktree", "separate"])
def test_info_exclude_is_found_where_dot_git_is_a_file(project, kind):
    if kind == "worktree":
        project.git("init", "--quiet", "main")
        project.git("-C", "main", "commit", "--quiet", "--allow-empty", "--message=First")
        project.git("-C", "main", "worktree", "add", "--quiet", "../work")
    else:  # as in a submodule
        project.write({"main/notes": ""})
        project.git("init", "--quiet", "--separate-git-dir=main/.git", "work")
    project.write({"main/.git/info/exclude": "/b.py", "work/a.py": REPORTED, "work/b.py": REPORTED})
    assert project.git("-C", "work", "check-ignore", "a.py", "b.py") == "b.py\n"
    assert project.run(cwd="work").paths == ["a.py"]


@posix_only
def test_a_gitignore_that_is_a_link_is_not_read(project):
    project.write({"rules": "a.py", "a.py": REPORTED}).git("init", "--quiet")
    (project.folder / ".gitignore").symlink_to("rules")
    assert project.git("check-ignore", "a.py", statuses=(1,)) == ""
    assert project.run().paths == ["a.py"]


def test_many_stars_finish(project):
    long, deep = "a" * 80 + ".py", "a/" * 40 + "a.py"
    project.write(dict.fromkeys([long, deep, "a" * 30 + "b.py"], REPORTED))
    project.write({".gitignore": "*a" * 25 + "*b.py\n" + "**/a/" * 20 + "b.py\n"})
    assert project.run().paths == [deep, long]
