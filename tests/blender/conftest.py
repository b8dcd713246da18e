import pytest
from building import fresh_scene

import obstacle_avoid


@pytest.fixture(autouse=True)
def scene():
    obstacle_avoid.register()
    return fresh_scene()
