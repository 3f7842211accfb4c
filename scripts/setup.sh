#!/usr/bin/env bash
# Installs what is missing: Debian, Ubuntu or Homebrew packages, Python packages in .venv, and current shader compilers
# there too.
# With --checks, the tests' too; with --windows, MinGW and Wine as well; with --arm64, a cross compiler and qemu.
# macOS has bash 3.2, where expanding an empty array is an error.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(build-essential cmake git python3 python3-venv python3-tk libvulkan1 libvulkan-dev libvulkan-volk-dev
    libcjson-dev glslang-dev spirv-tools spirv-headers mesa-vulkan-drivers)
formulae=(cmake python python-tk molten-vk vulkan-loader vulkan-headers vulkan-volk cjson glslang spirv-tools
    spirv-headers libomp)
requirements=(scripts/requirements.txt)
command -v python >/dev/null || packages+=(python-is-python3)
if [[ ${1:-} == --checks || ${1:-} == --windows ]]; then
    packages+=(vulkan-validationlayers libcmocka-dev shellcheck xvfb xauth xdotool fonts-dejavu-core locales
        spirv-cross)
    # Debian's has SwiftShader, a second model of device for the tests of clusters. Ubuntu has no such package.
    ! grep -qs '^ID=debian' /etc/os-release || packages+=(chromium-common)
    requirements+=(scripts/requirements-check.txt)
fi
[[ ${1:-} != --windows ]] || packages+=(g++-mingw-w64-x86-64-posix wine wine64)
[[ ${1:-} != --arm64 ]] || packages+=(g++-aarch64-linux-gnu qemu-user-static)

install_with_apt() {
    local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    for package in "${packages[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package:$(dpkg --print-architecture)" "$package:all" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt-get, as root: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_with_homebrew() {
    if ! command -v brew >/dev/null; then
        echo "error: on macOS this needs Homebrew; install it and run this again" >&2
        exit 1
    fi
    local formula missing=()
    for formula in "${formulae[@]}"; do
        brew list --versions "$formula" >/dev/null || missing+=("$formula")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with Homebrew: ${missing[*]}"
    brew install "${missing[@]}"
}

python=python3
if [[ $(uname -s) == Darwin ]]; then
    install_with_homebrew
    python=$(brew --prefix)/bin/python3 # Apple's is too old
elif command -v apt-get >/dev/null; then
    install_with_apt
else
    echo "This is not Debian, Ubuntu or macOS: make sure that you have the equivalents of ${packages[*]}"
fi

[[ -x .venv/bin/pip ]] || "$python" -m venv .venv
for list in "${requirements[@]}"; do
    installed=.venv/$(basename "$list")
    cmp -s "$list" "$installed" && continue
    echo "Installing into .venv: $(grep -v '^#' "$list" | tr '\n' ' ')"
    .venv/bin/python -m pip install --quiet --disable-pip-version-check -r "$list"
    cp "$list" "$installed"
done

# The build works without these. slangtorch is wanted only for its slangc, which needs no PyTorch.
install_if_possible() {
    local folder=$1 requirement=$2 purpose=$3
    ! compgen -G ".venv/lib/python*/site-packages/$folder" >/dev/null || return 0
    echo "Installing into .venv: $requirement, $purpose"
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps "$requirement" ||
        echo "warning: $requirement could not be installed; it is needed only $purpose" >&2
}

if [[ $(uname -s) == Linux ]]; then
    install_if_possible slangtorch 'slangtorch>=1.3.22' "to compile .slang and .hlsl files"
    install_if_possible rattler 'py-rattler>=0.22,<0.31' "to fetch packages from conda-forge"
    .venv/bin/python scripts/fetch_compilers.py .venv/compilers
fi
