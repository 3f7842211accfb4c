// A thread walks the tree for one ray, nearer child first, and stores the closest hit. Each step's address comes from
// the step before. Lanes whose rays are alike ask for the same nodes and share the loads; lanes whose rays are not each
// fetch their own, and wait for the slowest.
#version 450
#extension GL_EXT_control_flow_attributes : require
#ifndef WORKGROUP
#define WORKGROUP 64
#endif
#include "common.glsl"
#include "random.h"
#include "records.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 1) writeonly buffer HitVectors { uvec4 hit_vectors[]; };
layout(binding = 1) writeonly buffer HitFields { uint hit_fields[]; };
layout(binding = 3) readonly buffer Corners { uvec4 corners[]; };
#if SORTED // only four buffers are guaranteed
layout(binding = 4) readonly buffer Sorted { uint sorted[]; };
#endif

struct Hit {
    float distance, u, v;
    uint triangle;
};

// Moeller and Trumbore's test.
void try_triangle(Ray ray, uint triangle, inout Hit hit) {
    uvec4 first = corners[3 * triangle];
#if NODES_wide // its triangles lie in another order, and carry their numbers
    uint number = first.w;
#else
    uint number = triangle;
#endif
    vec3 corner = uintBitsToFloat(first.xyz), to_u = uintBitsToFloat(corners[3 * triangle + 1].xyz) - corner;
    vec3 to_v = uintBitsToFloat(corners[3 * triangle + 2].xyz) - corner;
    vec3 offset = ray.origin - corner, across = cross(ray.direction, to_v), up = cross(offset, to_u);
    vec3 at = vec3(dot(offset, across), dot(ray.direction, up), dot(to_v, up)) / dot(to_u, across);
    if (at.x >= 0 && at.y >= 0 && at.x + at.y <= 1 && at.z >= ray.start && at.z < hit.distance)
        hit = Hit(at.z, at.x, at.y, number);
}

#if NODES_wide
#include "wide.glsl"
#else
#include "nodes.glsl"

bool enters(Node node, vec3 slope, vec3 intercept, float limit, out float entry) {
    vec3 low = node.low * slope + intercept, high = node.high * slope + intercept;
    vec3 first = min(low, high), last = max(low, high);
    entry = max(max(first.x, first.y), max(first.z, 0));
    return entry <= min(min(last.x, last.y), min(last.z, limit));
}

void walk(Ray ray, vec3 slope, vec3 intercept, inout Hit hit) {
    const uint DONE = 0xffffffff;
    uint waiting[GML_BVH_DEPTH], height = 0, link = 0;
    while (link != DONE) {
        if (link < GML_BVH_LEAF) {
            Node left = load_node(2 * link), right = load_node(2 * link + 1);
            float left_entry, right_entry;
            bool in_left = enters(left, slope, intercept, hit.distance, left_entry);
            bool in_right = enters(right, slope, intercept, hit.distance, right_entry);
            bool left_first = in_left && (!in_right || left_entry <= right_entry);
            link = left_first ? left.link : right.link;
            if (in_left && in_right) waiting[height++] = left_first ? right.link : left.link;
            if (!in_left && !in_right) link = height > 0 ? waiting[--height] : DONE;
        }
        if (link >= GML_BVH_LEAF && link != DONE) {
            try_triangle(ray, link - GML_BVH_LEAF, hit);
            link = height > 0 ? waiting[--height] : DONE;
        }
    }
}
#endif

// A box's planes lie at distances of plane * slope + intercept.
Hit closest_hit(Ray ray) {
    vec3 slope = 1 / mix(ray.direction, vec3(1e-20), lessThan(abs(ray.direction), vec3(1e-20)));
    Hit hit = Hit(ray.end, 0, 0, GML_NO_TRIANGLE);
    walk(ray, slope, -ray.origin * slope, hit);
    return hit;
}

uint even_bits(uint bits) { return (bits & 1) | (bits >> 1 & 2) | (bits >> 2 & 4) | (bits >> 3 & 8) | (bits >> 4 & 16); }

// A Z curve through each tile of 32x32 pixels.
uint morton_ray(uint thread) {
    uint tile = thread / 1024, tiles_across = width / 32;
    return (tile / tiles_across * 32 + even_bits(thread >> 1)) * width + tile % tiles_across * 32 + even_bits(thread);
}

// A bijection on the next power of two, repeated until it lands on a ray. It must, since it started from one.
uint random_ray(uint thread) {
    uint bits = findMSB(count - 1) + 1, mask = (1u << bits) - 1;
    do {
        for (uint round = 0; round < 3; round++) {
            thread = (thread * 0x2c9277b5u + gml_random_bits(seed, round)) & mask;
            thread ^= thread >> (bits / 2);
        }
    } while (thread >= count);
    return thread;
}

// `count` or more for a thread that has none.
uint ray_of(uint thread) {
    if (order == GML_MORTON_ORDER) return morton_ray(thread);
    if (thread >= count) return thread;
#if SORTED
    if (order == GML_SORTED_ORDER) return sorted[thread];
#endif
    return order == GML_RANDOM_ORDER ? random_ray(thread) : thread;
}

void main() {
    uint i = ray_of(thread_index());
    if (i >= count) return;
    Hit hit = closest_hit(load_ray(i));
    uvec4 fields = uvec4(floatBitsToUint(vec3(hit.distance, hit.u, hit.v)), hit.triangle);
    if (block == 1) hit_vectors[i] = fields;
    else for (uint field = 0; field < 4; field++) hit_fields[field_index(i, field, 4)] = fields[field];
}
