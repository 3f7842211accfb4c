// The same in HLSL.
struct Push { float4x4 transform; uint count; };
[[vk::push_constant]] ConstantBuffer<Push> push;
StructuredBuffer<float4> points : register(t0);
RWStructuredBuffer<float4> moved : register(u1);

[numthreads(WORKGROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x < push.count) moved[thread.x] = mul(push.transform, points[thread.x]);
}
