#include "workloads/workloads.h"

#include <string.h>

#define NAME(name) #name,
#define FUNCTION(name) gml_workload_##name,

const char *const gml_workload_names[] = {GML_WORKLOADS(NAME) NULL};

gml_describe_fn gml_workload(const char *name) {
    static const gml_describe_fn functions[] = {GML_WORKLOADS(FUNCTION) NULL};
    size_t index = 0;
    while (gml_workload_names[index] && strcmp(gml_workload_names[index], name) != 0)
        index++;
    return functions[index];
}
