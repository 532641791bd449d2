import pytest

from terminal import Terminal


@pytest.fixture
def term(box):
    terminal = Terminal(box.root, box.env)
    yield terminal
    terminal.close()
