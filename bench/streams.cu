// copy:WORDS, write:WORDS, reduce:WORDS, upload:WORDS, download:WORDS
#include "harness.cuh"

#include <cub/device/device_reduce.cuh>

static void copy(const Job &job) {
    size_t count = job.number(0);
    const Words in(count), out(count);
    measure(job, "cudaMemcpy", [&] { CHECK(cudaMemcpyAsync(out.data, in.data, count * 4, cudaMemcpyDeviceToDevice)); });
}

static void fill(const Job &job) {
    size_t count = job.number(0);
    const Words out(count);
    measure(job, "cudaMemset", [&] { CHECK(cudaMemsetAsync(out.data, 0x5a, count * 4)); });
}

static void reduce(const Job &job) {
    size_t count = job.number(0);
    const Words in(count), sum(1);
    measure_cub(job, "cub::DeviceReduce", [&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, in.data, sum.data, (int)count);
    });
}

template <bool UPLOAD> static void transfer(const Job &job) {
    size_t bytes = job.number(0) * 4;
    const Words on_device(bytes / 4);
    void *pinned = nullptr;
    CHECK(cudaMallocHost(&pinned, bytes));
    CHECK(cudaMemcpy(pinned, on_device.data, bytes, cudaMemcpyDefault));
    measure(job, "pinned cudaMemcpy", [&] {
        CHECK(UPLOAD ? cudaMemcpyAsync(on_device.data, pinned, bytes, cudaMemcpyHostToDevice)
                     : cudaMemcpyAsync(pinned, on_device.data, bytes, cudaMemcpyDeviceToHost));
    });
    CHECK(cudaFreeHost(pinned));
}

static const Peer peers[] = {
    {"copy", copy}, {"write", fill}, {"reduce", reduce}, {"upload", transfer<true>}, {"download", transfer<false>}};
