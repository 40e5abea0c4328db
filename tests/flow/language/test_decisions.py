"""Which arm of a choice runs when a temp-directory option is set."""

import pytest

from tests.flow.language.probes import check, function, run


@pytest.mark.parametrize(
    "choice",
    [
        "o.data_dir if o.temp_dir else g",
        "g if not o.temp_dir else o.data_dir",
        "g if o.temp_dir is None else o.data_dir",
        "g if o.temp_dir == None else o.data_dir",
        "o.data_dir if o.temp_dir is not None else g",
        "o.data_dir if o.temp_dir != None else g",
    ],
)
def test_a_sibling_is_used_when_the_option_is_set(choice):
    check(f"return {choice}  # TMP106")


def test_a_statement_chooses_too():
    check("if o.temp_dir:  # TMP106\n    return o.data_dir\nelse:\n    return g")


@pytest.mark.parametrize("test", ["o.verbose", "temp_dir", "o.temp_dir == 'x'", "-o.temp_dir"])
def test_other_tests_say_nothing_of_the_option(test):
    assert run(function(f"return o.data_dir if {test} else g")).decisions == []
