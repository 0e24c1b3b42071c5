"""All that the last release offered to scripts and extensions is still there."""

import pytest

from interface import OBSERVERS, observe, recorded

RELEASED = recorded()


def losses(released, found):
    """By topic, the names that are gone. A topic can be lost though it has none."""
    return {
        topic: sorted(names - found.get(topic, set()))
        for topic, names in released.items()
        if topic not in found or not names <= found[topic]
    }


@pytest.mark.parametrize("observer", OBSERVERS, ids=lambda observer: observer.__name__)
def test_nothing_released_is_lost(daemon, observer):
    assert RELEASED[observer.__name__]
    assert not losses(RELEASED[observer.__name__], observe(observer, daemon))


def test_a_loss_is_noticed_and_an_addition_is_not():
    released = RELEASED["command_line"]
    changed = {**released, "commands": released["commands"] - {"adopt"} | {"new"}, "new": set()}
    del changed["flags of mcpvisor rpc"]
    lost = {"commands": ["adopt"], "flags of mcpvisor rpc": ["--help", "-h"]}
    assert losses(released, changed) == lost
