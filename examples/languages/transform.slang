// Moves points by a matrix, a point a thread.
StructuredBuffer<float4> points;
RWStructuredBuffer<float4> moved;

[shader("compute")]
[numthreads(WORKGROUP, 1, 1)]
void move(uint3 thread : SV_DispatchThreadID, uniform float4x4 transform, uniform uint count) {
    if (thread.x < count) moved[thread.x] = mul(transform, points[thread.x]);
}
