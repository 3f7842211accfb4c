// usage: cuda_baseline NAME:OPERAND... [NAME:OPERAND...]...
#include "harness.cuh"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>

[[noreturn]] static void fail(const std::string &message) {
    fprintf(stderr, "error: %s\n", message.c_str());
    exit(1);
}

void check(int status, const char *call) {
    if (status != 0)
        fail(std::string(call) + " gave " + std::to_string(status) + " (" + cudaGetErrorString(cudaGetLastError()) +
             ")");
}

const std::string &Job::word(size_t index) const {
    if (index >= operands.size())
        fail(text + " lacks an operand");
    return operands[index];
}

size_t Job::number(size_t index) const {
    size_t value = strtoull(word(index).c_str(), nullptr, 10);
    if (std::to_string(value) != word(index))
        fail(text + ": " + word(index) + " is not a whole number");
    return value;
}

static std::map<std::string, void (*)(const Job &)> &peers() {
    static std::map<std::string, void (*)(const Job &)> known;
    return known;
}

Peer::Peer(const char *name, void (*run)(const Job &)) { peers()[name] = run; }

static __global__ void fill_bits(uint32_t *out, size_t count, uint32_t seed) {
    size_t i = thread_index();
    if (i < count)
        out[i] = gml_random_bits(seed, (uint32_t)i);
}

Words::Words(size_t count, uint32_t seed) {
    CHECK(cudaMalloc(&data, count * 4));
    fill_bits<<<blocks_for(count), BLOCK_THREADS>>>(data, count, gml_mix(seed));
}

Words::~Words() { cudaFree(data); }

// Evicts by reading, so no dirty lines are left for the timed kernel to write back.
static __global__ void evict(const uint4 *in, uint32_t *sink) {
    uint4 v = in[thread_index()];
    if ((v.x ^ v.y ^ v.z ^ v.w) == 0x9e3779b9U)
        *sink = 1;
}

static void evict_cache() {
    const size_t words = 64U << 20;
    static const Words buffer(words + 1);
    evict<<<blocks_for(words / 4), BLOCK_THREADS>>>((const uint4 *)buffer.data, buffer.data + words);
}

void measure(const Job &job, const char *peer, const std::function<void()> &run) {
    cudaEvent_t start = nullptr, stop = nullptr;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    std::vector<float> ms;
    for (int sample = -3; sample < 21; sample++) {
        evict_cache();
        CHECK(cudaEventRecord(start));
        run();
        CHECK(cudaEventRecord(stop));
        CHECK(cudaEventSynchronize(stop));
        CHECK(cudaGetLastError());
        float elapsed = 0;
        CHECK(cudaEventElapsedTime(&elapsed, start, stop));
        if (sample >= 0)
            ms.push_back(elapsed);
    }
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    std::sort(ms.begin(), ms.end());
    cudaDeviceProp device{};
    CHECK(cudaGetDeviceProperties(&device, 0));
    printf("{\"job\":\"%s\",\"peer\":\"%s\",\"device\":\"%s\",\"median_ns\":%.0f}\n", job.text.c_str(), peer,
           device.name, ms[ms.size() / 2] * 1e6);
}

void measure_cub(const Job &job, const char *peer, const std::function<cudaError_t(void *, size_t &)> &call) {
    size_t bytes = 0;
    CHECK(call(nullptr, bytes));
    const Words scratch(bytes / 4 + 1);
    measure(job, peer, [&] { CHECK(call(scratch.data, bytes)); });
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        Job job{argv[i], {}};
        std::istringstream parts(job.text);
        std::string name;
        std::getline(parts, name, ':');
        for (std::string operand; std::getline(parts, operand, ':');)
            job.operands.push_back(operand);
        if (!peers().count(name))
            fail("unknown job " + name);
        peers()[name](job);
    }
}
