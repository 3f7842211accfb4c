# Cross-compiles for 64-bit Arm Linux with Debian's GCC. scripts/check_arm64.sh fetches the libraries that it needs.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
get_filename_component(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_LIST_DIR}/../build/arm64-root ABSOLUTE)
set(CMAKE_SKIP_BUILD_RPATH ON) # qemu finds the libraries under that root
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
# Libraries are looked for there first, and then with the compiler, which has OpenMP's.
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY BOTH)
