// A thread fetches the particle that the sort put at its place: a random 16-byte read, and a write that streams.
#version 450
#include "grid.glsl"

layout(binding = 1) readonly buffer Indices { uint indices[]; };
layout(binding = 2) writeonly buffer Sorted { uvec4 sorted[]; };

void main() {
    if (thread_index() < count) sorted[thread_index()] = particles[indices[thread_index()]];
}
