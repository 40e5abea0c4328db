"""Which handler takes an exception, and what a `try` says of the code in it."""

import pytest

from tests.flow.language.probes import cases, check, ends, function, run

OPEN = "d = tempfile.mkdtemp()\n"


@pytest.mark.parametrize(
    ("action", "listed", "expected"),
    [
        ("raise KeyError", "KeyError", "'handled'"),
        ("raise KeyError", "LookupError", "'handled'"),
        ("raise KeyError", "(OSError, KeyError)", "'handled'"),
        ("raise KeyError", "OSError", "raise KeyError"),
        ("raise Custom()", "Custom", "'handled'"),
        ("raise Custom()", "Exception", "'handled'"),
        ("raise Custom()", "OSError", "raise Custom"),
        ("raise KeyboardInterrupt", "Exception", "raise KeyboardInterrupt"),
        ("raise KeyError", "CalledProcessError", "raise KeyError"),
        ("raise o", "OSError", "'handled'"),
        ("sys.exit(1)", "Exception", "raise SystemExit"),
        ("os._exit(1)", "Exception", "end"),
        ("g()", "OSError", "'handled' | None"),
        ("subprocess.check_call(o)", "subprocess.SubprocessError", "'handled' | None"),
        ("x = 1", "OSError", "None"),
    ],
)
def test_what_a_handler_takes(action, listed, expected):
    assert ends(f"{OPEN}try:\n    {action}\nexcept {listed}:\n    return 'handled'") == expected


@cases(
    ("body", "expected"),
    {
        "else runs after a success": (
            "try: g()\nexcept OSError: return 1\nelse: return 2",
            "1 | 2",
        ),
        "a return is not caught": (f"{OPEN}try: return 1\nexcept Exception: return 2", "1"),
        "a failed call may reach any handler": (
            f"{OPEN}try: g()\nexcept OSError: return 1\nexcept KeyError: return 2",
            "1 | 2 | None",
        ),
        "a lookup may fail": ("try: x = o[1]\nexcept KeyError: return 1", "1 | None"),
        "the name is bound": ("e = 1\ntry: raise OSError\nexcept OSError as e: return e", "?error"),
        "finally replaces the exit": ("try: return 1\nfinally: return 2", "2"),
        "finally lets it go on": ("try: raise KeyError\nfinally: x = 1", "raise KeyError"),
        "an outer handler takes what the inner one leaves": (
            f"{OPEN}try:\n try: g()\n except OSError: return 1\nexcept KeyError: return 2",
            "1 | 2 | None",
        ),
    },
)
def test_paths_through_try(body, expected):
    assert ends(body) == expected


def test_only_strict_follows_a_failed_call_past_the_handlers():
    body = f"{OPEN}try: g()\nexcept OSError: pass"
    assert (ends(body), ends(body, strict=True)) == ("None", "None | call")


@cases(
    ("body", "forgiving", "expects_error"),
    {
        "a handler that goes on": ("try: X\nexcept OSError: pass", True, False),
        "one that raises": ("try: X\nexcept OSError: raise", False, False),
        "one that raises in a block": ("try: X\nexcept OSError:\n g()\n raise", False, False),
        "one that may raise": ("try: X\nexcept OSError:\n if o: raise", True, False),
        "one for other errors": ("try: X\nexcept KeyError: pass", False, False),
        "one for that very error": ("try: X\nexcept PermissionError: pass", True, True),
    },
)
def test_what_handlers_say_of_a_removal(body, forgiving, expects_error):
    context = run(function(body.replace("X", "os.remove(o)"))).removals[0].at.context
    assert (context.forgiving, context.expects_error) == (forgiving, expects_error)


@pytest.mark.parametrize(("rest", "forgiving"), [("", True), ("\n  g()", False)])
def test_an_outer_handler_forgives_an_inner_try_of_one_statement(rest, forgiving):
    body = f"try:\n try:\n  os.remove(o){rest}\n finally: pass\nexcept OSError: pass"
    assert run(function(body)).removals[0].at.context.forgiving is forgiving


def test_a_handler_that_goes_on_can_skip_a_removal():
    check("""
        try:
            d = tempfile.mkdtemp()  # TMP403
            g(d)
            shutil.rmtree(d)
        except OSError:
            pass
        """)


def test_a_failed_command_passes_a_handler_for_something_else():
    found = ends(f"{OPEN}try: subprocess.check_call(o)\nexcept KeyError: pass")
    assert found == "None | process CalledProcessError"
