// stencil.comp in CUDA, for Kernel Tuner, which defines the four tuned names.
extern "C" __global__ void stencil(float *result, const float *source, int n) {
    const int first_x = blockIdx.x * GROUP_X * TILE_X + threadIdx.x;
    const int first_y = blockIdx.y * GROUP_Y * TILE_Y + threadIdx.y;
#pragma unroll
    for (int j = 0; j < TILE_Y; j++) {
#pragma unroll
        for (int i = 0; i < TILE_X; i++) {
            const int x = first_x + i * GROUP_X;
            const int y = first_y + j * GROUP_Y;
            if (x < n && y < n)
                result[y * n + x] =
                    0.2f * (source[y * n + x] + source[y * n + max(x - 1, 0)] + source[y * n + min(x + 1, n - 1)] +
                            source[max(y - 1, 0) * n + x] + source[min(y + 1, n - 1) * n + x]);
        }
    }
}
