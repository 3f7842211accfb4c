#!/usr/bin/env bash
# Installs what is missing: Debian or Ubuntu packages, and Python packages in .venv. With --checks, the tests' too.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(build-essential cmake git python3 python3-venv libvulkan1 libvulkan-dev libvulkan-volk-dev libcjson-dev
    glslang-dev spirv-tools spirv-headers mesa-vulkan-drivers)
requirements=(scripts/requirements.txt)
command -v python >/dev/null || packages+=(python-is-python3)
if [[ ${1:-} == --checks ]]; then
    packages+=(vulkan-validationlayers libcmocka-dev clang-tidy shellcheck)
    requirements+=(scripts/requirements-check.txt)
fi

if command -v apt-get >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package:$(dpkg --print-architecture)" "$package:all" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing with apt-get, as root: ${missing[*]}"
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
else
    echo "This is not Debian or Ubuntu: make sure that you have the equivalents of ${packages[*]}"
fi

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
for list in "${requirements[@]}"; do
    installed=.venv/$(basename "$list")
    cmp -s "$list" "$installed" && continue
    echo "Installing into .venv: $(grep -v '^#' "$list" | tr '\n' ' ')"
    .venv/bin/python -m pip install --quiet --disable-pip-version-check -r "$list"
    cp "$list" "$installed"
done
