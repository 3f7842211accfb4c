#!/usr/bin/env bash
# Sets up, then runs the linters and all tests. The tests use lavapipe, so they need no GPU.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --checks
PATH=$PWD/.venv/bin:$PATH
cores=$(getconf _NPROCESSORS_ONLN)

echo "Building"
for preset in release tests sanitize; do
    strictness=()
    [[ $preset == release ]] || strictness=(-DGML_WARNINGS_AS_ERRORS=ON)
    cmake --preset "$preset" "${strictness[@]}" >/dev/null
    cmake --build --preset "$preset" --parallel "$cores" >/dev/null
done

echo "Linting"
find src tests bench \( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh' \) -print0 |
    xargs -0 clang-format --dry-run --Werror
find src tests -name '*.c' ! -name '*_windows.c' -print0 |
    xargs -0 -n 4 -P "$cores" clang-tidy -p build/tests --quiet 2> >(grep -v 'warnings\? generated' >&2)
ruff check
ruff format --check
mypy
shellcheck scripts/*.sh .ci/run

echo "Testing"
ctest --test-dir build/sanitize --output-on-failure
pytest --numprocesses "$cores" --quiet
