// Leaves the sum over a subgroup to the driver, which may have one instruction for it, or may use shuffles too.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "tile.glsl"

Value sum_over_subgroup(Value own) { return subgroupAdd(own); }

#include "across_subgroups.glsl"
