#!/usr/bin/env bash
# Sets up, builds, runs the headline experiments on the best device and writes their charts and the report under out/.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh

echo "Building"
cmake --preset release >/dev/null
cmake --build --preset release --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null

root=out/quickstart
headliners=(03 06 11 14 15 16)
# The reference runs go along, so that your GPU is drawn beside them.
for number in "${headliners[@]}"; do
    for folder in experiments/"$number"_*; do
        mkdir -p "$root/$(basename "$folder")"
        cp -R "$folder"/{README.md,trace.json,runs} "$root/$(basename "$folder")/"
    done
done
chosen=$(IFS=, && echo "${headliners[*]}")
status=0
.venv/bin/python scripts/run_experiment_data_collection.py --experiment "$chosen" --root "$root" --table --full \
    --binary build/release/gpu_memory_layout_experiments || status=$?
((status <= 1)) || exit "$status"
.venv/bin/python scripts/generate_experiment_artifacts.py --experiment "$chosen" --root "$root"
.venv/bin/python scripts/generate_report.py --root "$root" --output out/report.html
echo "The charts are in $PWD/$root/*/results/. Open $PWD/out/report.html in a browser."
exit "$status"
