from pathlib import Path

import pytest

from sandbox import BINARY


@pytest.fixture
def tree():
    """What `make install` copies under PREFIX."""
    return Path(BINARY).parent / "tree"
