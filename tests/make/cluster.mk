# `make test-cluster` runs logsplit-spark on real Spark. PYSPARK_PYTHON names a Python that has
# pyspark; without it, micromamba makes one under build/ from conda-forge, Java included.

SPARK_ENV := build/spark
PYSPARK_PYTHON ?= $(abspath $(SPARK_ENV))/bin/python

.PHONY: test-cluster

test-cluster: portable | $(filter $(abspath $(SPARK_ENV))/%,$(PYSPARK_PYTHON))
	PYSPARK_PYTHON=$(PYSPARK_PYTHON) TARBALL=$(abspath $(TARBALL)).tar.gz $(PYTEST) tests/cluster

$(abspath $(SPARK_ENV))/bin/python:
	@command -v micromamba >/dev/null || \
		{ echo "install micromamba, or set PYSPARK_PYTHON to a Python that has pyspark" >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(SPARK_ENV)) --override-channels \
		--channel conda-forge 'pyspark=4.1' 'openjdk=17'
