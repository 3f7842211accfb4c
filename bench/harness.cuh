// Times the fastest thing that a CUDA user would call, the way the engine times its own kernels: device events, a
// cold cache, random data, the median of 21 samples.
#pragma once

#include <cstdint>
#include <cuda_runtime.h>
#include <functional>
#include <string>
#include <vector>

#define GML_SHARED __host__ __device__ inline
#define GML_UINT uint32_t
#include "../shaders/include/random.h"

#define CHECK(call) check((int)(call), #call)
void check(int status, const char *call);

// One argument of the command line, NAME:OPERAND:OPERAND...
struct Job {
    std::string text;
    std::vector<std::string> operands;
    const std::string &word(size_t index) const;
    size_t number(size_t index) const;
};

// A static one of these adds a job.
struct Peer {
    Peer(const char *name, void (*run)(const Job &));
};

// Device memory, filled with random bits.
struct Words {
    explicit Words(size_t count, uint32_t seed = 1);
    Words(const Words &) = delete;
    Words &operator=(const Words &) = delete;
    ~Words();
    uint32_t *data = nullptr;
};

__device__ inline size_t thread_index() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }
constexpr unsigned BLOCK_THREADS = 256;
inline unsigned blocks_for(size_t threads) { return (unsigned)((threads + BLOCK_THREADS - 1) / BLOCK_THREADS); }

// Prints one line of JSON.
void measure(const Job &job, const char *peer, const std::function<void()> &run);
// CUB's calls take (scratch, scratch_bytes), and report the size that they need when the scratch is null.
void measure_cub(const Job &job, const char *peer, const std::function<cudaError_t(void *, size_t &)> &call);
