// Compiled to scale.spv with: glslangValidator -D -V -S comp -e scale_values scale.hlsl -o scale.spv
[[vk::constant_id(0)]] const uint PER_THREAD = 1;
[[vk::constant_id(1)]] const float FACTOR = 1;

struct Push { uint count; };
[[vk::push_constant]] ConstantBuffer<Push> push;
[[vk::binding(0)]] RWStructuredBuffer<float> values;

[numthreads(128, 1, 1)]
void scale_values(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
    for (uint k = 0; k < PER_THREAD; k++) {
        uint i = (group.x * PER_THREAD + k) * 128 + thread;
        if (i < push.count) values[i] *= FACTOR;
    }
}
