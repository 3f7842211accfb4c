# The executable looks for its data in ../share/gpu-memory-layout, in a prefix, an archive and a wheel alike.
set(data share/gpu-memory-layout)
install(TARGETS gpu_memory_layout_experiments DESTINATION bin)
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
