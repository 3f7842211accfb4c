# Everything but the shader compilers comes from the system's packages, or from the Vulkan SDK and vcpkg.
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
find_path(GML_CJSON_INCLUDE cjson/cJSON.h REQUIRED)
find_library(GML_CJSON cjson REQUIRED)
include(cmake/compilers.cmake)
target_include_directories(gml_dependencies SYSTEM INTERFACE
    ${compiler_includes} ${GML_VOLK_INCLUDE} ${GML_VULKAN_INCLUDE} ${GML_CJSON_INCLUDE})
target_link_libraries(gml_dependencies INTERFACE
    ${compiler_libraries} ${GML_CJSON} Threads::Threads ${CMAKE_DL_LIBS} ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})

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
