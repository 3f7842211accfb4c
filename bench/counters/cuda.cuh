// Enough of GLSL for nvcc to compile the kernels, and a way to launch each once.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define GML_SHARED __device__ inline
#define GML_UINT uint32_t
#include "../../shaders/include/random.h"
#include "../../shaders/include/shuffle.h"

using uint = uint32_t;
using uvec2 = uint2;
using uvec4 = uint4;

#define N (SIDE * SIDE)
#define KERNEL(Source, Target) __global__ void kernel(const Source *source, const uint *table, Target *target)

// An unrolled loop regroups the requests of lanes that leave it at different times, and merges neighbouring accesses.
#define ONE_TURN_AT_A_TIME _Pragma("unroll 1")

#define shared __shared__
#define barrier __syncthreads
#define atomicAdd(word, value) atomicAdd(&(word), value)
#define findMSB(x) (31 - __clz(x))
#define gl_WorkGroupID blockIdx
#define gl_LocalInvocationID threadIdx
#define gl_GlobalInvocationID make_uint2(blockIdx.x *blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y)

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static __global__ void number_words(uint *words) { words[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x; }

// One allocation holds the three buffers of `count` words.
static uint *allocate(uint count) {
    uint *words = nullptr;
    cudaDeviceProp device{};
    check(cudaGetDeviceProperties(&device, 0));
    printf("device: %s\n", device.name);
    check(cudaMalloc(&words, 3 * sizeof *words * count));
    return words;
}

template <typename Source, typename Target>
static void launch(void (*kernel)(const Source *, const uint *, Target *), dim3 grid, dim3 workgroup, uint *words,
                   size_t count) {
    check(cudaMemset(words + 2 * count, 0, count * sizeof *words));
    for (size_t buffer = 0; buffer < 2; buffer++)
        number_words<<<count / 256, 256>>>(words + buffer * count);
    kernel<<<grid, workgroup>>>((const Source *)words, words + count, (Target *)(words + 2 * count));
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}
