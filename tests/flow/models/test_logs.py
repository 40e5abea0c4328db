"""A logger keeps its handlers open, and a message only shows a path."""

import pytest

from tests.flow.models.probe import assert_effects


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("logging.basicConfig(filename=d + '/x')", "attached holder"),
        ("logging.basicConfig(level=1)", "no holder"),
        ("logging.basicConfig(stream=t)", "object_escaped t"),
        ("logging.basicConfig(filename=d + '/x')\nlogging.shutdown()", "no open"),
        ("t.flush()\nlogging.shutdown()", "open t"),
        ("logger.addHandler(logging.FileHandler(d + '/x'))", "attached holder"),
        (
            "h = logging.FileHandler(d)\no.addHandler(h)\no.removeHandler(h)",
            "no attached; open holder",
        ),
        ("logging.basicConfig(filename=d + '/x')\nlogger.handlers[0].close()", "no open"),
        ("logging.basicConfig(filename=d + '/x')\nlogger.removeHandler(a)", "no open"),
        ("logging.basicConfig(filename=d + '/x')\no.stop()", "attached holder"),
        ("logger.addHandler(Path(a))", "no attached"),
    ],
)
def test_a_handler_is_attached_until_it_is_closed_or_taken_off(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.setup_logging(d + '/x.log')", "attached holder"),
        ("lib.setup_logging(log_file=d + '/x')", "attached holder"),
        ("lib.add_file_handler(d + '/x')", "attached holder"),
        ("lib.setup_logging(log_file=t.name)", "attached holder"),
        ("lib.setup_logging('x.log')\nshutil.rmtree(a)", "attached holder"),
        ("lib.setup_logging(d + '/x')", "no holder"),
        ("lib.setup_logging(log_file=d)", "no holder"),
        ("lib.setup_logging(log_file=a)\nshutil.rmtree(a)", "no holder"),
        ("lib.setup_logging(a + '/x.log')", "no holder"),
        ("lib.read_log(d + '/x.log')", "no holder"),
    ],
)
def test_a_function_that_sets_up_logging_holds_its_log_file(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.setup_logging(d + '/x.log')\nlib.reset_logging()", "no open"),
        ("lib.setup_logging(d + '/x.log')\nlib.setup_logging()", "no open"),
        ("lib.setup_logging(d + '/x.log')\nlib.flush_logs()", "attached holder"),
        ("lib.setup_logging(d + '/x.log')\nlib.reset_catalog()", "attached holder"),
        ("logging.basicConfig(filename=d + '/x')\nlib.setup_logging()", "attached holder"),
        ("c = lib.Store(f'sqlite:///{d}/x')\nlib.reset_logging()", "open holder"),
        ("o.addHandler(t)\nlib.reset_logging()", "open t"),
    ],
)
def test_such_a_handler_goes_when_logging_is_undone_or_set_up_anew(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("sys.stderr.write(d)", "shown d; no pass"),
        ("ValueError(d)", "shown d; no pass"),
        ("o.info(d)", "shown d; no pass"),
        ("o.pprint(d)", "shown d; no pass"),
        ("logger.verbose(d)", "shown d; no pass"),
        ("logger.debug(d)", "no shown; no pass"),
        ("o.trace(d)", "no shown; no pass"),
        ("t.write(b'x')\no.debug(t)", "unflushed t"),
        ("logger.upload(d)", "no shown; pass <d>"),
        ("lib.write(d)", "no shown; pass <d>"),
    ],
)
def test_a_message_shows_a_path_and_does_not_use_it(code, effects):
    assert_effects(code, effects)
