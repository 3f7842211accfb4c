#!/usr/bin/env bash
# Shows what AMD's or Intel's compiler makes of shaders, with no such card: see docs/other-gpus.md.
set -euo pipefail
scripts=$(dirname "$(realpath "$0")")

usage() {
    cat <<END
usage: $0 GPU SHADER [options]
       $0 GPU --manifest FILE | --experiment X [options]

GPU: AMD's    navi31 (RX 7900), navi21 (RX 6800), navi10 (RX 5700), vega10 (Vega 64), polaris10 (RX 580),
              gfx1150 (Radeon 890M), vangogh (Steam Deck), renoir
     Intel's  dg2 (Arc A), mtl (Meteor Lake), adl (Alder Lake), tgl (Tiger Lake), skl (Skylake)

The options are those of gpu_memory_layout_experiments, which runs with --compile-only.
GML_EXECUTABLE names that program, and GML_DRIVERS the folder into which the drivers are fetched.
END
}

gpu=$(tr '[:upper:]' '[:lower:]' <<<"${1:-}")
case $gpu in
navi31 | navi21 | navi10 | vega10 | polaris10 | gfx1150 | vangogh | renoir)
    vendor=amd shim=libamdgpu_noop_drm_shim.so choice=AMDGPU_GPU_ID=$gpu ;;
dg2 | mtl | adl | tgl | skl)
    vendor=intel shim=libintel_noop_drm_shim.so choice=INTEL_STUB_GPU_PLATFORM=$gpu ;;
-h | --help) usage && exit ;;
*) echo "error: the first argument must be one of these GPUs, and is '${1:-}'" >&2 && usage >&2 && exit 2 ;;
esac
shift

executable=${GML_EXECUTABLE:-$scripts/../build/release/gpu_memory_layout_experiments}
[[ -n ${GML_EXECUTABLE:-} || -x $executable ]] || executable=gpu_memory_layout_experiments
if ! command -v "$executable" >/dev/null; then
    echo "error: '$executable' was not found. Build the release preset, or set GML_EXECUTABLE." >&2
    exit 2
fi

drivers=$(realpath --canonicalize-missing "${GML_DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/gpu-memory-layout/drivers}")
"$scripts/fetch_drivers.sh" "$drivers" "$vendor"

# The shims remark on each query that they do not know.
drop_chatter() {
    trap '' INT
    grep --line-buffered -vE '^(DRM_IOCTL_GET_CAP: unhandled|Unknown (drm_i915_query_item|DRM_IOCTL_I915_GET_PARAM)) ' || true
}
exec 3>&1
env "$choice" LD_LIBRARY_PATH="$drivers/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" LD_PRELOAD="$shim" \
    VK_DRIVER_FILES="$drivers/$vendor.json" NODEVICE_SELECT=1 "$executable" --compile-only "$@" 2>&1 >&3 |
    drop_chatter >&2
