# workload_list.h: a workload is added by adding its file.
file(GLOB workload_files RELATIVE ${PROJECT_SOURCE_DIR}/src/workloads src/workloads/*.c)
list(REMOVE_ITEM workload_files workloads.c)
list(TRANSFORM workload_files REPLACE "(.+)\\.c$" "X(\\1)")
list(JOIN workload_files " " workloads)
file(CONFIGURE OUTPUT generated/workload_list.h CONTENT "#define GML_WORKLOADS(X) @workloads@\n" @ONLY)

# build_info.h: checked at every build, so that a run never names a stale commit.
add_custom_target(gml_build_info
    COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
        -DOUTPUT=${PROJECT_BINARY_DIR}/generated/build_info.h -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake
    BYPRODUCTS ${PROJECT_BINARY_DIR}/generated/build_info.h
    VERBATIM)
