#!/usr/bin/env bash
# Cross-compiles for arm64. Under qemu, it then runs the quick suite on lavapipe and compiles it for an Adreno 740.
# Options replace "--experiment all --quick". It needs Debian 12, and is too slow for .ci/run.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/private_apt.sh
. scripts/private_apt.sh
scripts/setup.sh --arm64
(($#)) || set -- --experiment all --quick
root=$PWD/build/arm64-root

fetch_root() (
    mkdir -p "$root/work"
    cd "$root/work"
    # shellcheck disable=SC2016 # apt expands these
    private_apt_start 'deb [arch=arm64] $(REPO_URI) $(CODENAME) main' \
        'deb [arch=arm64] $(REPO_URI) $(CODENAME)-backports main'
    touch status
    "${private_apt[@]}" -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::status=$PWD/status" \
        install --download-only --no-install-recommends --target-release bookworm-backports libgomp1 libvulkan-dev \
        libvulkan-volk-dev libcjson-dev glslang-dev spirv-tools spirv-headers mesa-vulkan-drivers mesa-drm-shim
    for package in archives/*.deb; do
        dpkg-deb --extract "$package" "$root"
    done
    rm -r "$root/work"
    touch "$root/fetched"
)
[[ -e $root/fetched ]] || fetch_root

echo "Cross-compiling"
cmake -S . -B build/arm64 --toolchain cmake/arm64.cmake -DCMAKE_BUILD_TYPE=Release -DGML_WARNINGS_AS_ERRORS=ON \
    --no-warn-unused-cli >/dev/null
cmake --build build/arm64 --parallel "$(nproc)" >/dev/null

emulate() {
    local driver=$1 shim=$2
    shift 2
    VK_DRIVER_FILES=$root/usr/share/vulkan/icd.d/${driver}_icd.json MESA_SHADER_CACHE_DIR=$root/shader-cache \
        NODEVICE_SELECT=1 FD_GPU_ID=740 qemu-aarch64-static -L "$root" -E "LD_PRELOAD=$shim" \
        build/arm64/gpu_memory_layout_experiments "$@"
}
echo "Running on lavapipe, into build/arm64/lavapipe.json"
emulate lvp "" "$@" --output build/arm64/lavapipe.json >/dev/null
echo "Compiling for Adreno, into build/arm64/adreno.json"
emulate freedreno libfreedreno_noop_drm_shim.so --compile-only "$@" --output build/arm64/adreno.json >/dev/null
