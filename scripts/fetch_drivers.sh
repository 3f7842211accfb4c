#!/usr/bin/env bash
# Usage: fetch_drivers.sh FOLDER amd|intel
# Puts a current Mesa's Vulkan driver and its no-op DRM shim into FOLDER/lib, once. Nothing is installed.
set -euo pipefail
# shellcheck source=scripts/private_apt.sh
. "$(dirname "$0")/private_apt.sh"
vendor=$2
mkdir -p "$1"
folder=$(realpath "$1")
exec 9>"$folder/lock"
flock 9
[[ ! -e $folder/$vendor.json ]] || exit 0

if ! grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
    echo "error: the drivers are fetched from Debian 12's backports, and this is not Debian 12." \
        "docs/other-gpus.md says how to use a shim of your own." >&2
    exit 2
fi
echo "Fetching Mesa's $vendor driver into $folder" >&2
work=$folder/work
rm -rf "$work"
mkdir -p "$work" "$folder/lib"
trap 'rm -rf "$work"' EXIT
cd "$work"
# shellcheck disable=SC2016 # apt expands these
private_apt_start 'deb $(REPO_URI) $(CODENAME) main' 'deb $(REPO_URI) $(CODENAME)-backports main' \
    'deb-src $(REPO_URI) $(CODENAME)-backports main'

unpack() {
    "${private_apt[@]}" download --target-release bookworm-backports "$@"
    for package in *.deb; do
        dpkg-deb --extract "$package" root
        rm "$package"
    done
}
libraries=$work/root/usr/lib/$(gcc -print-multiarch)

# No package has it. A Mesa without drivers needs few tools, and they are unpacked beside it.
build_intel_shim() {
    echo "Building Intel's shim, which takes about a minute" >&2
    unpack meson ninja-build pkgconf-bin libpkgconf3 python3-mako python3-markupsafe python3-yaml python3-packaging \
        bison flex m4 libdrm-dev libexpat1 libexpat1-dev zlib1g-dev
    "${private_apt[@]}" source --download-only mesa/bookworm-backports >/dev/null
    mkdir mesa
    tar --extract --file mesa_*.orig.tar.?z --directory mesa --strip-components 1
    (
        export PATH=$work/root/usr/bin:/usr/bin:/bin PYTHONPATH=$work/root/usr/lib/python3/dist-packages
        export LD_LIBRARY_PATH=$libraries PKG_CONFIG=pkgconf PKG_CONFIG_LIBDIR=$libraries/pkgconfig
        export PKG_CONFIG_SYSROOT_DIR=$work/root
        meson setup built mesa --buildtype plain --wrap-mode nodownload --auto-features disabled -Db_ndebug=true \
            -Dtools=intel,drm-shim -Dgallium-drivers= -Dvulkan-drivers= -Dplatforms= -Dopengl=false -Dglx=disabled \
            -Dexpat=enabled -Dzlib=enabled &&
            ninja -C built src/intel/tools/libintel_noop_drm_shim.so
    ) >build.log 2>&1 || { tail -n 30 build.log >&2 && return 1; }
    cp built/src/intel/tools/libintel_noop_drm_shim.so "$libraries"
}

unpack mesa-vulkan-drivers mesa-drm-shim libdrm2 libdrm-amdgpu1
if [[ $vendor == amd ]]; then
    driver=libvulkan_radeon.so manifest=radeon_icd.json shim=libamdgpu_noop_drm_shim.so
else
    driver=libvulkan_intel.so manifest=intel_icd.json shim=libintel_noop_drm_shim.so
    build_intel_shim
fi
cp --no-dereference --remove-destination "$libraries"/{"$driver","$shim",libdrm.so.*,libdrm_amdgpu.so.*} "$folder/lib"
# Last, since it says that all is there. The path keeps the loader from the system's driver of the same name.
sed "s|\"$driver\"|\"./lib/$driver\"|" "root/usr/share/vulkan/icd.d/$manifest" >"$folder/$vendor.json"
