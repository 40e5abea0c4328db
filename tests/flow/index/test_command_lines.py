"""What a module declares about its command line."""

import pytest

from tempsafe_lint.flow.domain.values import FALSE, TRUE
from tempsafe_lint.flow.index.command_lines import asks_or_cleans, option_default
from tests.flow.harness import definition, index_of
from tests.flow.index.probes import parsed

REMOVES = "def f(p): shutil.rmtree(p)"


@pytest.mark.parametrize(
    ("declaration", "default"),
    [
        ("p.add_argument('--wipe-out', action='store_true')", FALSE),
        ("p.add_argument('--wipe-out', action='store_true', default=True)", TRUE),
        ("p.add_argument('--keep', dest='wipe_out', action='store_false')", TRUE),
        ("flags.DEFINE_boolean('wipe_out', True, 'Help.')", TRUE),
        ("@click.option('--wipe-out', is_flag=True)", FALSE),
        ("@click.option('--wipe-out/--keep', default=False)", FALSE),
        ("p.add_argument('--wipe-out', required=True)", None),
        ("p.add_argument('--other', action='store_true')", None),
        ("p.add_argument('--other', default=True,  # not '--wipe-out'\n)", None),
        ("name = '--wipe-out'", None),
    ],
)
def test_option_default(declaration, default):
    assert option_default(index_of(f"{declaration}\n{REMOVES}"), "wipe_out") == default


@pytest.mark.parametrize(
    ("decorators", "expected"),
    [
        ("@click.command()\n@click.confirmation_option()", True),
        ("@cli.command('clean')", True),
        ("@cli.command('build')", False),
        ("@cli.command()", False),
        ("@cli.command()\n@click.argument('clean')", False),
        ("@confirmation_option()", False),
    ],
)
def test_asks_or_cleans(decorators, expected):
    index = index_of(f"{decorators}\n{REMOVES}")
    assert asks_or_cleans(index, definition(index, "f")) is expected


def test_nothing_is_parsed_where_no_tree_is_removed():
    index = index_of("@cli.command('clean')\n@click.option('--wipe', is_flag=True)\ndef f(): pass")
    option_default(index, "wipe")
    asks_or_cleans(index, definition(index, "f"))
    assert not parsed(index)
