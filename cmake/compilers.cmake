# glslang and SPIRV-Tools: those that scripts/setup.sh fetched, or else the system's. Sets compiler_includes and
# compiler_libraries. Nothing found here is cached, so a build that exists changes over once they are fetched.
set(GML_COMPILERS ${PROJECT_SOURCE_DIR}/.venv/compilers CACHE PATH "A prefix with glslang and SPIRV-Tools; empty for the system's")
set(compilers ${GML_COMPILERS})
if(CMAKE_CROSSCOMPILING)
    set(compilers "")
elseif(SKBUILD AND CMAKE_SYSTEM_NAME STREQUAL Linux AND compilers AND NOT EXISTS ${compilers}) # pip runs no setup.sh
    set(compilers ${PROJECT_BINARY_DIR}/compilers)
    execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/fetch_compilers.py ${compilers})
endif()
if(compilers)
    file(GLOB fetched CONFIGURE_DEPENDS ${compilers}/lib/libglslang.*)
    list(PREPEND CMAKE_PREFIX_PATH ${compilers})
endif()

find_path(spirv_include spirv/unified1/spirv.h NO_CACHE REQUIRED)
find_path(glslang_include glslang/build_info.h NO_CACHE REQUIRED)
set(compiler_includes ${glslang_include} ${spirv_include})

# glslang's CMake package is broken on several distributions, and its parts differ by version: take those that exist.
# They must all come from one place, as vcpkg and the Vulkan SDK hold different versions.
find_library(library_glslang glslang NO_CACHE REQUIRED)
find_library(library_SPIRV-Tools NAMES SPIRV-Tools SPIRV-Tools-shared NO_CACHE REQUIRED)
get_filename_component(glslang_folder ${library_glslang} DIRECTORY)
get_filename_component(spirv_tools_folder ${library_SPIRV-Tools} DIRECTORY)
message(STATUS "glslang: ${library_glslang}")
set(compiler_libraries)
foreach(part glslang glslang-default-resource-limits SPIRV MachineIndependent GenericCodeGen OSDependent OGLCompiler
        SPIRV-Tools-opt SPIRV-Tools)
    find_library(library_${part} ${part} PATHS ${glslang_folder} ${spirv_tools_folder} NO_CACHE NO_DEFAULT_PATH)
    if(library_${part})
        list(APPEND compiler_libraries ${library_${part}})
    elseif(part MATCHES "^glslang|-opt$")
        message(FATAL_ERROR "The library ${part} was not found (Debian: glslang-dev and spirv-tools)")
    endif()
endforeach()
if(NOT MSVC AND NOT APPLE)
    set(compiler_libraries -Wl,--start-group ${compiler_libraries} -Wl,--end-group)
endif()

# Where slangc is looked for after the PATH: in pip's slangtorch, beside the wheel or in the checkout's .venv.
set(slangtorch ../../slangtorch/bin)
if(NOT SKBUILD)
    file(GLOB slangtorch CONFIGURE_DEPENDS .venv/lib/python*/site-packages/slangtorch/bin .venv/Lib/site-packages/slangtorch/bin)
    list(APPEND slangtorch .)
    list(GET slangtorch 0 slangtorch)
endif()
set_source_files_properties(src/shader/external.c PROPERTIES COMPILE_DEFINITIONS "GML_SLANGTORCH_DIR=\"${slangtorch}\"")
