#!/usr/bin/env bash
# Runs every experiment and example under validation on conda-forge's lavapipe and layers, which are years newer than a
# stable distribution's, and tests what only they have. It needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --checks

stack=$PWD/build/current-stack
if [[ ! -d $stack/conda-meta ]]; then
    # The layers and the executable share one SPIRV-Tools, so both must have been built for that version.
    tools=$(grep -so 'spirv-tools [0-9.]*' .venv/compilers/versions.txt || echo spirv-tools)
    micromamba create --quiet --yes --prefix "$stack" --channel conda-forge mesa-lavapipe vulkan-validation-layers "$tools"
fi
cmake --preset tests >/dev/null
cmake --build --preset tests --target gpu_memory_layout_experiments --parallel "$(nproc)" >/dev/null

on_stack() {
    VK_DRIVER_FILES=$(echo "$stack"/share/vulkan/icd.d/lvp_icd.*.json) LD_LIBRARY_PATH=$stack/lib \
        VK_LAYER_PATH=$stack/share/vulkan/explicit_layer.d MESA_SHADER_CACHE_DIR=$stack/shader-cache "$@"
}
run() {
    on_stack build/tests/gpu_memory_layout_experiments --device llvmpipe --quick --validation "$@" | sed -n 1p
}
run --experiment all --submission-limit 100000 # so that first runs are sliced, as on a GPU
for manifest in examples/*/manifest.json; do
    run --manifest "$manifest"
done
on_stack .venv/bin/python -m pytest --quiet tests/platforms/test_current_driver.py
on_stack .venv/bin/python -m pytest --quiet tests/test_images.py -k "any_index or without_a_length"
