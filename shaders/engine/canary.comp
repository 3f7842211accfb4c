// A fixed chain of dependent arithmetic, whose time is inversely proportional to the core clock. One workgroup of it
// is the canary, and keeps the clock up during host work; many of them are the load that raises the clock.
#version 450

layout(local_size_x = 32) in;
layout(push_constant) uniform Push { uint rounds; };
layout(binding = 0) writeonly buffer Sink { uint sink; };

void main() {
    uint x = gl_GlobalInvocationID.x + 1;
    for (uint i = 0; i < rounds; i++) x = (x ^ (x >> 7)) * 0x9e3779b1u;
    // Each round is a bijection that fixes 0, so this never happens, but no compiler can tell.
    if (x == 0) sink = x;
}
