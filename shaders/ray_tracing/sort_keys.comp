// A thread reads one ray, in pixel order, and writes the key by which similar rays become neighbours: first the octant
// of the direction, which decides the order in which a ray meets boxes; then where it starts; then its finer direction.
#version 450
#include "common.glsl"
#include "records.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 1) writeonly buffer Keys { uint keys[]; };
layout(binding = 2) writeonly buffer Indices { uint indices[]; };

// The place of a point of the unit square on a Z curve of `bits` bits an axis, 8 at most.
uint z_curve(vec2 point, uint bits) {
    uvec2 cell = uvec2(clamp(point, 0, 0.999) * (1 << bits));
    cell = (cell | cell << 4) & 0x0f0f;
    cell = (cell | cell << 2) & 0x3333;
    cell = (cell | cell << 1) & 0x5555;
    return cell.x | cell.y << 1;
}

void main() {
    uint i = thread_index();
    if (i >= count) return;
    Ray ray = load_ray(i);
    uvec3 signs = uvec3(lessThan(ray.direction, vec3(0)));
    vec3 size = abs(ray.direction);
    keys[i] = signs.x << 31 | signs.y << 30 | signs.z << 29 | z_curve(ray.origin.xz, 7) << 15 |
              z_curve(size.xz / (size.x + size.y + size.z), 8) >> 1;
    indices[i] = i;
}
