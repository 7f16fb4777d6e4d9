import pytest
from hypothesis import HealthCheck, settings

import sojourn

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_report_header():
    return f"engine: {'compiled' if sojourn.COMPILED else 'interpreted'}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("compiled") and not sojourn.COMPILED:
        pytest.skip("too long for the interpreted engine")
