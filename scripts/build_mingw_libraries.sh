#!/usr/bin/env bash
# Cross-compiles glslang, SPIRV-Tools and cJSON from Debian's source packages into build/mingw-libraries, once.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/private_apt.sh
. scripts/private_apt.sh
toolchain=$PWD/cmake/mingw.cmake
prefix=$PWD/build/mingw-libraries
[[ ! -e $prefix/lib/libSPIRV-Tools-opt.a ]] || exit 0
mkdir -p "$prefix"/{include,lib,work}
cd "$prefix/work"

# shellcheck disable=SC2016 # apt expands these
private_apt_start 'deb-src $(REPO_URI) $(CODENAME) main'
"${private_apt[@]}" source glslang spirv-tools cjson >/dev/null

# These headers suit every system, but the rest of /usr/include does not.
cp -R /usr/include/{volk.h,volk.c,vulkan,vk_video,spirv,spirv-tools} "$prefix/include"

# Unoptimised, since that compiles in a third of the time and nothing is measured with them.
build() {
    local name=$1 target=$2
    shift 2
    cmake -S "$name"-*/ -B "built/$name" --toolchain "$toolchain" -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF \
        -DCMAKE_CXX_FLAGS=-Wa,-mbig-obj -DCMAKE_INSTALL_PREFIX="$prefix" -Wno-dev --no-warn-unused-cli "$@" >/dev/null
    cmake --build "built/$name" --target "$target" --parallel "$(nproc)" >/dev/null
}
build cjson install -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF
build glslang install -DENABLE_OPT=OFF -DENABLE_HLSL=OFF -DENABLE_GLSLANG_BINARIES=ON -DENABLE_SPVREMAPPER=OFF \
    -DENABLE_CTEST=OFF
# The optimiser's files all open with the same heavy headers.
cat >precompile.cmake <<'END'
cmake_language(DEFER CALL target_precompile_headers SPIRV-Tools-opt PRIVATE ${PROJECT_SOURCE_DIR}/source/opt/pass.h)
END
build spirv-tools SPIRV-Tools-opt -DSPIRV-Headers_SOURCE_DIR="$prefix" -DSPIRV_SKIP_TESTS=ON -DSPIRV_WERROR=OFF \
    -DCMAKE_PROJECT_INCLUDE="$PWD/precompile.cmake"
cp built/spirv-tools/source/{libSPIRV-Tools.a,opt/libSPIRV-Tools-opt.a} "$prefix/lib"
