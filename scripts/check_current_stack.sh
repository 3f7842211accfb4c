#!/usr/bin/env bash
# Runs every experiment and example under validation on conda-forge's lavapipe, glslang and layers, which are years
# newer than a stable distribution's. It needs micromamba, and what scripts/setup.sh installs.
set -euo pipefail
cd "$(dirname "$0")/.."

stack=$PWD/build/current-stack
[[ -d $stack/conda-meta ]] ||
    micromamba create --quiet --yes --prefix "$stack" --channel conda-forge mesa-lavapipe glslang spirv-tools \
        vulkan-validation-layers
cmake -S . -B build/current -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$stack" -DGML_WARNINGS_AS_ERRORS=ON &>build/current.log ||
    { cat build/current.log && exit 1; }
cmake --build build/current --parallel "$(nproc)" >/dev/null

run() {
    VK_DRIVER_FILES=$(echo "$stack"/share/vulkan/icd.d/lvp_icd.*.json) LD_LIBRARY_PATH=$stack/lib \
        VK_LAYER_PATH=$stack/share/vulkan/explicit_layer.d MESA_SHADER_CACHE_DIR=$stack/shader-cache \
        build/current/gpu_memory_layout_experiments --device llvmpipe --quick --validation "$@" | sed -n 1p
}
run --experiment all --submission-limit 100000 # so that first runs are sliced, as on a GPU
for manifest in examples/*/manifest.json; do
    run --manifest "$manifest"
done
