import os
import sys

import bpy
import pytest
from building import fresh_scene
from hypothesis import HealthCheck, settings

import obstacle_avoid

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scene():
    obstacle_avoid.register()
    return fresh_scene()


def pytest_sessionfinish(session, exitstatus):
    session.config.exit_status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """bpy 4.2 crashes in its own teardown after a glTF export."""
    if bpy.app.version < (4, 3) and hasattr(config, "exit_status"):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.exit_status)
