// What every built-in shader starts from. The engine defines:
//   MAX_WORKGROUP, MAX_SHARED_BYTES  the device's limits
//   DEFAULT_WORKGROUP                256, or less where the device demands it
//   HAS_<feature>                    0 or 1, for each feature in src/case/device.h
//   SUBGROUP_SIZE                    the real size if HAS_FIXED_SUBGROUPS, else only a lower bound
#ifndef GML_COMMON_GLSL
#define GML_COMMON_GLSL

#ifndef WORKGROUP
#define WORKGROUP DEFAULT_WORKGROUP
#endif

// The engine knows this name. It is the one use of the grid's size that stays right when a first run is sliced.
uint gml_groups_above() { return gl_WorkGroupID.y * gl_NumWorkGroups.x; }

// The engine folds a 1D grid that is too wide into rows, so a few groups past the end may run: check bounds.
uint group_index() { return gml_groups_above() + gl_WorkGroupID.x; }
uint group_count() { return gl_NumWorkGroups.y * gl_NumWorkGroups.x; }
uint thread_index() { return group_index() * WORKGROUP + gl_LocalInvocationIndex; }

uint ceil_div(uint value, uint divisor) { return (value + divisor - 1) / divisor; }

#endif
