// sum:WORDS:DATA, scan:WORDS:DATA, histogram:WORDS:DATA, compact:WORDS:DATA:KEPT_PERCENT
// DATA is uniform, skewed, one_value or sorted.
#include "harness.cuh"

#include "../src/workloads/pieces/distribution.h"

#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

static __global__ void draw(uint32_t *out, gml_words words) {
    size_t i = thread_index();
    if (i < words.count)
        out[i] = gml_word_at(words, (uint32_t)i);
}

struct Input : Words {
    explicit Input(const Job &job) : Words(job.number(0)), count((int)job.number(0)) {
        const std::vector<std::string> names = {GML_DISTRIBUTION_NAMES};
        size_t distribution = std::find(names.begin(), names.end(), job.word(1)) - names.begin();
        check(distribution == names.size(), ("looking up the data of " + job.text).c_str());
        draw<<<blocks_for(count), BLOCK_THREADS>>>(data, {gml_mix(1), (uint32_t)count, (uint32_t)distribution});
    }
    int count;
};

static void sum(const Job &job) {
    const Input in(job);
    const Words total(1);
    measure_cub(job, "cub::DeviceReduce", [&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, in.data, total.data, in.count);
    });
}

static void scan(const Job &job) {
    const Input in(job);
    const Words out(in.count);
    measure_cub(job, "cub::DeviceScan", [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, in.data, out.data, in.count);
    });
}

static void histogram(const Job &job) {
    const Input in(job);
    const Words bins(256);
    measure_cub(job, "cub::DeviceHistogram", [&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, (const uint8_t *)in.data, bins.data, 257, 0, 256,
                                                   4 * (int64_t)in.count);
    });
}

struct Below {
    uint32_t threshold;
    __device__ bool operator()(uint32_t word) const { return word < threshold; }
};

static void compact(const Job &job) {
    const Input in(job);
    const Words out(in.count), kept(1);
    const Below below{(uint32_t)(job.number(2) * UINT32_MAX / 100)};
    measure_cub(job, "cub::DeviceSelect", [&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, in.data, out.data, kept.data, in.count, below);
    });
}

static const Peer peers[] = {{"sum", sum}, {"scan", scan}, {"histogram", histogram}, {"compact", compact}};
