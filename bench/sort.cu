// sort_keys:COUNT:KIND, sort_pairs:COUNT:KIND, where KIND is random, sorted or few_values
#include "harness.cuh"

#include <cub/device/device_radix_sort.cuh>

// The kinds of src/workloads/radix_sort.c, made from random bits.
static __global__ void shape_keys(uint32_t *keys, uint32_t count, bool sorted) {
    size_t i = thread_index();
    uint32_t spacing = UINT32_MAX / count;
    if (i < count)
        keys[i] = sorted ? (uint32_t)i * spacing + __umulhi(keys[i], spacing) : gml_random_bits(1, keys[i] >> 28);
}

template <bool PAIRS> static void sort(const Job &job) {
    size_t count = job.number(0);
    const std::string &kind = job.word(1);
    check(kind != "random" && kind != "sorted" && kind != "few_values", "choosing the kind of keys");
    const Words keys(count), sorted_keys(count), values(PAIRS ? count : 1, 2), sorted_values(PAIRS ? count : 1);
    if (kind != "random")
        shape_keys<<<blocks_for(count), BLOCK_THREADS>>>(keys.data, (uint32_t)count, kind == "sorted");
    measure_cub(job, "cub::DeviceRadixSort", [&](void *scratch, size_t &bytes) {
        if constexpr (PAIRS)
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data, sorted_keys.data, values.data,
                                                   sorted_values.data, (int)count);
        else
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data, sorted_keys.data, (int)count);
    });
}

static const Peer peers[] = {{"sort_keys", sort<false>}, {"sort_pairs", sort<true>}};
