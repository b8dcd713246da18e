import pytest
from scenario import Scenario
from streets import street_of


@pytest.fixture
def scenario():
    return Scenario()


@pytest.fixture
def street():
    return street_of(20)
