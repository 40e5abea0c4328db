"""From the paths on the command line to each file, once, with its configuration."""

import os
from collections.abc import Iterable, Iterator

from tempsafe_lint.config.lookup import PROJECT_FILES, Configuration, Lookup
from tempsafe_lint.discovery import gitignore
from tempsafe_lint.discovery.exclusions import ENVIRONMENT_MARKERS, is_excluded, is_within_excluded

SUFFIXES = (".py", ".pyw", ".ipynb")

Found = tuple[str, Configuration]


def discover(paths: Iterable[str], lookup: Lookup, force_exclude: bool) -> Iterator[Found]:
    """Yield absolute paths. A folder that cannot be listed is among them, to fail when read."""
    seen: set[str] = set()
    links: list[Found] = []
    for path in map(os.path.abspath, paths):
        if force_exclude and is_within_excluded(path, lookup):
            continue
        real = os.path.realpath(path)
        if os.path.isdir(path):
            found = _walk(path, lookup, links)
        else:
            found = iter([(path, lookup.for_file(path))])
        for file, configuration in found:
            identity = real + file[len(path) :]
            if identity not in seen:
                seen.add(identity)
                yield file, configuration
    # Last, so that a file with a link to it is reported under its own name.
    for link, configuration in sorted(links, key=lambda found: found[0]):
        if (identity := os.path.realpath(link)) not in seen:
            seen.add(identity)
            yield link, configuration


def _walk(top: str, lookup: Lookup, links: list[Found]) -> Iterator[Found]:
    """Links to files go to `links`. Links to folders are not followed."""
    outermost = lookup.for_folder(top)
    pending = [(top, outermost, gitignore.around(top) if outermost.respect_gitignore else ())]
    while pending:
        folder, configuration, rules = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            yield folder, configuration
            continue
        if folder != top:
            if not ENVIRONMENT_MARKERS.isdisjoint(entries):
                continue
            if not PROJECT_FILES.isdisjoint(entries):
                configuration = lookup.enter(folder, configuration)
        if not configuration.respect_gitignore:
            rules = ()
        elif ".gitignore" in entries or ".git" in entries:
            rules = gitignore.enter(folder, rules)
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (is_folder or name.endswith(SUFFIXES)):
                continue
            path = entry.path
            if is_excluded(path, is_folder, configuration):
                continue
            if rules and gitignore.is_ignored(rules, path, is_folder):
                continue
            if is_folder:
                pending.append((path, configuration, rules))
            elif entry.is_file(follow_symlinks=False):
                yield path, configuration
            elif os.path.isfile(path):
                links.append((path, configuration))
