// Blelloch's scan in shared memory. One sweep builds a tree of sums, a second hands each node the sum to its left:
// only 2n additions, but 2 log n steps, in which few threads work, on words whose stride makes banks conflict.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

shared uint tree[WORKGROUP];

uint sum_of_earlier_threads(uint own) {
    uint thread = gl_LocalInvocationIndex;
    tree[thread] = own;
    for (uint span = 1; span < WORKGROUP / 2; span *= 2) {
        barrier();
        uint right = (thread + 1) * 2 * span - 1;
        if (right < WORKGROUP) tree[right] += tree[right - span];
    }
    for (uint span = WORKGROUP / 2; span > 0; span /= 2) {
        barrier();
        uint right = (thread + 1) * 2 * span - 1;
        if (right < WORKGROUP) {
            uint before = span == WORKGROUP / 2 ? 0 : tree[right];
            tree[right] = before + tree[right - span];
            tree[right - span] = before;
        }
    }
    barrier();
    return tree[thread];
}

#include "tile.glsl"

void main() { scan_tile(gl_LocalInvocationIndex); }
