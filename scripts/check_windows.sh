#!/usr/bin/env bash
# Cross-compiles the executable with MinGW, and runs it under Wine on lavapipe.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --windows

.venv/bin/python -m mypy --platform win32 --cache-dir build/mypy-windows

echo "Cross-compiling"
scripts/build_mingw_libraries.sh
cmake -S . -B build/mingw --toolchain cmake/mingw.cmake -DCMAKE_BUILD_TYPE=Release -DGML_WARNINGS_AS_ERRORS=ON \
    --no-warn-unused-cli >/dev/null
cmake --build build/mingw --parallel "$(nproc)" >/dev/null
.venv/bin/python -m pytest --quiet tests/platforms/test_wine.py "$@"
