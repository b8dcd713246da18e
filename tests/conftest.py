import os
import sys

import bpy  # noqa: F401  (mathutils can be imported only after it)
import pytest
from hypothesis import HealthCheck, Phase, settings

# Shrinking a failure would run hundreds of simulations.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=(Phase.explicit, Phase.generate),
)
settings.load_profile("seeded")


def pytest_sessionfinish(session, exitstatus):
    session.config.exit_status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Skip bpy's own teardown: 4.2 crashes in it after a glTF export, and 4.5 can hang in it after a long run."""
    if hasattr(config, "exit_status"):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.exit_status)
