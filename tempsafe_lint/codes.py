"""Every code with its rule's name. The rule lives in `rules/`, in the module of that name."""

CANNOT_ANALYSE, UNUSED_NOQA = "TMP001", "TMP002"
NOT_FROM_TRACES = frozenset({CANNOT_ANALYSE, UNUSED_NOQA})
"""`checking/` finds these itself, and their modules hold only their pages."""

RULE_NAMES = {
    "TMP001": "cannot-analyse",
    "TMP002": "unused-noqa",
    "TMP101": "deletes-user-directory",
    "TMP102": "fixed-scratch-directory",
    "TMP103": "empty-path-prefix",
    "TMP104": "deletes-temp-root",
    "TMP105": "deletes-borrowed-directory",
    "TMP106": "wrong-option-tested",
    "TMP107": "unquoted-shell-delete",
    "TMP201": "reopened-while-open",
    "TMP202": "directory-still-held",
    "TMP203": "removed-while-open",
    "TMP204": "removed-working-directory",
    "TMP205": "rename-onto-existing",
    "TMP206": "read-only-files",
    "TMP301": "used-after-removal",
    "TMP302": "owner-dropped",
    "TMP303": "unflushed-write",
    "TMP304": "read-without-rewind",
    "TMP305": "not-a-path",
    "TMP306": "text-in-binary-file",
    "TMP401": "descriptor-leak",
    "TMP402": "never-removed",
    "TMP403": "removal-skipped",
    "TMP404": "released-only-in-del",
    "TMP405": "left-to-collector",
    "TMP501": "insecure-mktemp",
    "TMP502": "predictable-temp-name",
    "TMP503": "cross-device-rename",
    "TMP504": "private-mode-published",
    "TMP505": "unset-temp-root",
}
WINDOWS_CODES = frozenset(code for code in RULE_NAMES if code.startswith("TMP2"))
