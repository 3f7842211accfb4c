// Where the fields of ray i and of its hit lie. A block holds one field of all its records, then the next field. In
// blocks of 1, a ray is one 32-byte sector whichever thread wants it. In larger ones it is spread over eight sectors,
// which only neighbouring rays share.
//
// The block is a run-time value so that all layouts run the same traversal. Compiled apart, they get different numbers
// of registers, which changes the time by more than the layout does.
#include "tracing.h"

layout(push_constant) uniform Push { uint count, width, block, order, seed; };
layout(binding = 0) readonly buffer RayVectors { vec4 ray_vectors[]; };
layout(binding = 0) readonly buffer RayFields { float ray_fields[]; };

struct Ray {
    vec3 origin;
    float start;
    vec3 direction;
    float end;
};

uint field_index(uint i, uint field, uint fields) { return (i / block * fields + field) * block + i % block; }

vec4 load_half(uint i, uint which) {
    if (block == 1) return ray_vectors[2 * i + which];
    uint first = field_index(i, 4 * which, 8);
    return vec4(ray_fields[first], ray_fields[first + block], ray_fields[first + 2 * block], ray_fields[first + 3 * block]);
}

Ray load_ray(uint i) {
    vec4 from = load_half(i, 0), to = load_half(i, 1);
    return Ray(from.xyz, from.w, to.xyz, to.w);
}
