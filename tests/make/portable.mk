# make test-tarball    what is particular to the portable file and its tarball
# make test-portable   that, and the command-line and screen tests on the file

.PHONY: test-tarball test-portable

test-tarball: portable
	TARBALL=$(abspath $(TARBALL)).tar.gz $(PYTEST) tests/portable

test-portable: test-tarball
	$(TEST_ENV) LOGSPLIT=$(abspath $(PORTABLE))/logsplit $(PYTHON) -m pytest -q tests/cli tests/screen
