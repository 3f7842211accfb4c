# Everything comes from the system's packages, or from the Vulkan SDK and vcpkg.
add_library(gml_dependencies INTERFACE)
file(TO_CMAKE_PATH "$ENV{VULKAN_SDK}" vulkan_sdk)
list(APPEND CMAKE_PREFIX_PATH ${vulkan_sdk})
if(MINGW) # so that the executable needs no libgomp DLL beside it
    list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
elseif(APPLE)
    # Homebrew keeps libomp out of its prefix, and volk's dlopen finds Homebrew's loader only through the rpath.
    list(APPEND CMAKE_PREFIX_PATH /opt/homebrew/opt/libomp /usr/local/opt/libomp)
    find_library(GML_VULKAN_LOADER vulkan REQUIRED)
    get_filename_component(CMAKE_BUILD_RPATH ${GML_VULKAN_LOADER} DIRECTORY)
    set(CMAKE_INSTALL_RPATH ${CMAKE_BUILD_RPATH})
endif()

find_package(Threads REQUIRED)
find_path(GML_VOLK_INCLUDE volk.h PATH_SUFFIXES volk Volk REQUIRED)
find_path(GML_VULKAN_INCLUDE vulkan/vulkan.h REQUIRED)
find_path(GML_SPIRV_INCLUDE spirv/unified1/spirv.h REQUIRED)
find_path(GML_GLSLANG_INCLUDE glslang/Include/glslang_c_interface.h REQUIRED)
find_path(GML_CJSON_INCLUDE cjson/cJSON.h REQUIRED)
find_library(GML_CJSON cjson REQUIRED)
target_include_directories(gml_dependencies SYSTEM INTERFACE
    ${GML_VOLK_INCLUDE} ${GML_VULKAN_INCLUDE} ${GML_SPIRV_INCLUDE} ${GML_GLSLANG_INCLUDE} ${GML_CJSON_INCLUDE})

# glslang's CMake package is broken on several distributions, and its parts differ by version: take those that exist.
# They must all come from one place, as vcpkg and the Vulkan SDK hold different versions.
find_library(GML_LIBRARY_glslang glslang REQUIRED)
find_library(GML_LIBRARY_SPIRV-Tools NAMES SPIRV-Tools SPIRV-Tools-shared REQUIRED)
get_filename_component(glslang_folder ${GML_LIBRARY_glslang} DIRECTORY)
get_filename_component(spirv_tools_folder ${GML_LIBRARY_SPIRV-Tools} DIRECTORY)
set(glslang_parts)
foreach(part glslang glslang-default-resource-limits SPIRV MachineIndependent GenericCodeGen OSDependent OGLCompiler
        SPIRV-Tools-opt SPIRV-Tools)
    find_library(GML_LIBRARY_${part} ${part} PATHS ${glslang_folder} ${spirv_tools_folder} NO_DEFAULT_PATH)
    if(GML_LIBRARY_${part})
        list(APPEND glslang_parts ${GML_LIBRARY_${part}})
    elseif(part MATCHES "^glslang")
        message(FATAL_ERROR "The library ${part} was not found (Debian: glslang-dev)")
    endif()
endforeach()
if(NOT MSVC AND NOT APPLE)
    set(glslang_parts -Wl,--start-group ${glslang_parts} -Wl,--end-group)
endif()
target_link_libraries(gml_dependencies INTERFACE
    ${glslang_parts} ${GML_CJSON} Threads::Threads ${CMAKE_DL_LIBS} ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})

# glibc has iconv built in, which is all that FindIconv asks. But a prefix such as conda's brings its own iconv.h.
find_library(GML_ICONV iconv)
if(GML_ICONV AND NOT WIN32)
    target_link_libraries(gml_dependencies INTERFACE ${GML_ICONV})
endif()

if(GML_OPENMP)
    find_package(OpenMP COMPONENTS C)
    if(OpenMP_C_FOUND)
        target_link_libraries(gml_dependencies INTERFACE OpenMP::OpenMP_C)
    endif()
endif()
