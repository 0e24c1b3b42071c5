"""Marks for the tests that a back end or a system can't meet, each with the limit that it shows."""

import os
import sys

import pytest

IS_PORTABLE = os.environ.get("MCPVISOR_TEST_BACK_END") == "portable"


def beyond_portable(limit):
    return pytest.mark.skipif(IS_PORTABLE, reason=f"the portable back end {limit}")


needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="the test itself needs Linux")
