"""Here BINARY, and so `box.run`, is the ordinary build, with which the portable file is compared."""
import os
import shutil

import pytest


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    shutil.unpack_archive(os.environ["TARBALL"], folder)
    top, = folder.iterdir()
    return top


@pytest.fixture(scope="session")
def portable(unpacked):
    return unpacked / "bin/logsplit"
