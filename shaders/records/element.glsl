// The elements whose padding is measured, and the two things that a thread can do with one.
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
#ifdef OPERATION_read
layout(binding = 1) writeonly buffer Checksums { uint checksums[]; };
#endif

struct Particle {     // byte offset in std140, std430, scalar
    float mass;       //                     0       0       0
    vec3 position;    //                    16      16       4
    vec2 uv;          //                    32      32      16
    float weights[2]; //                48, 64  40, 44  24, 28
};                    // size               80      48      32

float updated(float v) { return 0.5 * v + 1.0; }
vec2 updated(vec2 v) { return 0.5 * v + 1.0; }
vec3 updated(vec3 v) { return 0.5 * v + 1.0; }
Particle updated(Particle p) {
    return Particle(updated(p.mass), updated(p.position), updated(p.uv),
                    float[](updated(p.weights[0]), updated(p.weights[1])));
}

uint checksum(float v) { return floatBitsToUint(v); }
uint checksum(vec2 v) { return checksum(v.x) + checksum(v.y); }
uint checksum(vec3 v) { return checksum(v.xy) + checksum(v.z); }
uint checksum(Particle p) {
    return checksum(p.mass) + checksum(p.position) + checksum(p.uv) + checksum(p.weights[0]) + checksum(p.weights[1]);
}
