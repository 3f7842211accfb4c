cmake_minimum_required(VERSION 3.22)
include(cmake/vcpkg.cmake)
# C++ is only for src/shader/libraries.cpp.
project(gpu_memory_layout VERSION 0.1.0 LANGUAGES C CXX)

option(GML_TESTS "Build the tests (needs cmocka)" OFF)
option(GML_CUDA_BASELINE "Build the CUDA baseline (needs the CUDA toolkit)" OFF)
option(GML_OPENMP "Compute the CPU references on all cores" ON)
option(GML_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GML_FUZZ "Build tests/fuzz with libFuzzer (needs clang)" OFF)
option(GML_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main|base/os_[a-z]+)\\.c$")
include(cmake/generated.cmake)

add_library(gml STATIC ${sources} $<IF:$<PLATFORM_ID:Windows>,src/base/os_windows.c,src/base/os_posix.c>)
add_dependencies(gml gml_build_info)
target_include_directories(gml PUBLIC src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(gml PUBLIC gml_dependencies)
if(MSVC)
    target_compile_options(gml PUBLIC /W3 /utf-8 $<$<BOOL:${GML_WARNINGS_AS_ERRORS}>:/WX>)
    target_compile_definitions(gml PUBLIC _CRT_SECURE_NO_WARNINGS)
else()
    # Zero means the default in descriptors, and labels are cut short on purpose. A fused multiply-add would make the
    # references differ between processors. glslang has no type information for the sanitizers to use.
    target_compile_options(gml PUBLIC -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wno-missing-field-initializers
        -ffp-contract=off $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti> $<$<BOOL:${GML_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
if(GML_SANITIZE)
    target_compile_options(gml PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(gml PUBLIC -fsanitize=address,undefined)
endif()
if(GML_FUZZ)
    target_compile_options(gml PUBLIC -fsanitize=fuzzer-no-link)
endif()

add_executable(gpu_memory_layout_experiments src/cli/main.c)
target_link_libraries(gpu_memory_layout_experiments PRIVATE gml)
if(MSVC)
    target_sources(gpu_memory_layout_experiments PRIVATE cmake/windows.manifest)
elseif(WIN32)
    enable_language(RC)
    target_sources(gpu_memory_layout_experiments PRIVATE cmake/windows.rc)
endif()

include(cmake/install.cmake)

if(GML_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(GML_CUDA_BASELINE)
    add_subdirectory(bench)
endif()
