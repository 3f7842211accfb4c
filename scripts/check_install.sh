#!/usr/bin/env bash
# Builds the archive (without OpenMP) and the wheel, installs from a git URL, and runs each with its sources gone.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --checks
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) .venv/bin/python -m pytest --quiet tests/platforms/test_install.py "$@"
