"""Namespaces of a test's own, where the system allows them."""

import shutil
import subprocess

import pytest


def unshare(*flags):
    """The words that run a command in new namespaces, as their root. Skips the test if it can't."""
    words = ["unshare", "--user", "--map-root-user", *flags]
    if not shutil.which("unshare"):
        pytest.skip("unshare is not installed")
    trial = subprocess.run([*words, "true"], capture_output=True, text=True)
    if trial.returncode != 0:
        pytest.skip(f"this system refuses {' '.join(words)}: {trial.stderr.strip()}")
    return words
