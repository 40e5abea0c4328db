"""A loop is run again where its next turn would drop the owner of a path that a list has."""

import tempsafe_lint

SOURCE = """
import os, subprocess, tempfile

def merge(texts):
    paths = []
    for text in texts:
        folder = tempfile.TemporaryDirectory()
        paths.append(os.path.join(folder.name, "part"))
        with open(paths[-1], "w") as file:
            file.write(text)
    subprocess.run(["merge", *paths])
"""


def test_each_turn_drops_the_last_directory():
    assert [finding.code for finding in tempsafe_lint.check(SOURCE)] == ["TMP301"]
