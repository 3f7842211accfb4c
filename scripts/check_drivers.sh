#!/usr/bin/env bash
# Holds the shaders against drivers other than lavapipe: runs the quick suite and the examples on SwiftShader, compiles
# every case for three AMD and two Intel GPUs, and translates every shader to Metal's language. It needs Debian 12.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --checks

export GML_DRIVERS=${GML_DRIVERS:-$PWD/build/drivers}
scripts/fetch_drivers.sh "$GML_DRIVERS" amd
scripts/fetch_drivers.sh "$GML_DRIVERS" intel
cmake --preset tests >/dev/null
cmake --build --preset tests --target gpu_memory_layout_experiments --parallel "$(nproc)" >/dev/null
.venv/bin/python -m pytest --quiet tests/platforms/test_other_drivers.py "$@"
