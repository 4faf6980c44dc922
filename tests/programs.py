"""Outside programs that only some tests need."""

import os
import shutil

import pytest


def program(name):
    """Its path. Without it the test is skipped with that reason; in CI, it fails."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
