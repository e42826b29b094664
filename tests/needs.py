"""Tests that need something a user's machine may lack."""

import os

import pytest


def require(found, reason):
    """Return `found` if it is true. If not, skip the test, or fail it in CI, which installs everything."""
    if found:
        return found
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
