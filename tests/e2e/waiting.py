"""Waiting for a condition, never for a time."""

import os
import time

# Only a failing test waits this long, so it can be generous.
PATIENCE = float(os.environ.get("MCPVISOR_TEST_PATIENCE", 30))


def until(condition, what="a condition", pause=time.sleep):
    """Returns the first true value of `condition()`; `pause` passes the time between looks."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {PATIENCE:g} s for {what}"
        pause(0.01)
    return value
