# The executable looks for its data in ../share/gpu-memory-layout, in a prefix, an archive and a wheel alike.
set(data share/gpu-memory-layout)
install(TARGETS gpu_memory_layout_experiments RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
    # Its shared libraries go along, except the C and C++ runtimes: the Vulkan driver needs the system's own.
    set_property(TARGET gpu_memory_layout_experiments APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/gpu-memory-layout")
    install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/gpu-memory-layout
        PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+.*))\\.so")
    if(EXISTS ${compilers}/versions.txt)
        install(DIRECTORY ${compilers}/share/licenses DESTINATION ${data})
    endif()
    foreach(package libcjson1 libgomp1)
        install(FILES /usr/share/doc/${package}/copyright DESTINATION ${data}/licenses/${package} OPTIONAL)
    endforeach()
endif()
install(DIRECTORY config shaders experiments docs DESTINATION ${data} PATTERN "collecting-*" EXCLUDE)
if(EXISTS ${PROJECT_SOURCE_DIR}/examples)
    install(DIRECTORY examples DESTINATION ${data})
endif()
if(SKBUILD) # a wheel has the scripts as its package
    return()
endif()

install(DIRECTORY scripts DESTINATION ${data} USE_SOURCE_PERMISSIONS
    REGEX "/(__pycache__|requirements-check\\.txt)$|\\.(sh|ps1)$" EXCLUDE)

set(CPACK_GENERATOR TGZ)
if(WIN32)
    set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_PACKAGE_FILE_NAME gpu-memory-layout-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
