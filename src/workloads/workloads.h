/* Each NAME.c in this folder is the workload NAME, and defines gml_workload_NAME. The build lists them. The parts of a
   large one lie in the folder NAME, and what several share in pieces/. */
#pragma once

#include "case/case.h"
#include "workload_list.h"

#define GML_DECLARE_WORKLOAD(name) void gml_workload_##name(gml_case *c);
GML_WORKLOADS(GML_DECLARE_WORKLOAD)

extern const char *const gml_workload_names[]; /* ends with NULL */
gml_describe_fn gml_workload(const char *name);
