import pytest

from tests.flow.core.machines import machine


@pytest.fixture
def m():
    return machine()
