// sort_keys:COUNT:KIND, sort_pairs:COUNT:KIND, where KIND is a value of experiment 34's axis `keys`
#include "harness.cuh"

#include "../src/workloads/pieces/sort_keys.h"

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

static __global__ void make_keys(uint32_t *keys, gml_sort_keys recipe) {
    if (thread_index() < recipe.count)
        keys[thread_index()] = gml_sort_key_at(recipe, (uint32_t)thread_index());
}

template <bool PAIRS> static void sort(const Job &job) {
    size_t count = job.number(0);
    const std::vector<std::string> kinds = {GML_SORT_KEY_NAMES};
    const size_t kind = std::find(kinds.begin(), kinds.end(), job.word(1)) - kinds.begin();
    check(kind == kinds.size(), "choosing the kind of keys");
    const Words keys(count), sorted_keys(count), values(PAIRS ? count : 1, 2), sorted_values(PAIRS ? count : 1);
    make_keys<<<blocks_for(count), BLOCK_THREADS>>>(keys.data, {1, (uint32_t)count, (uint32_t)kind});
    measure_cub(job, "cub::DeviceRadixSort", [&](void *scratch, size_t &bytes) {
        if constexpr (PAIRS)
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data, sorted_keys.data, values.data,
                                                   sorted_values.data, (int)count);
        else
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data, sorted_keys.data, (int)count);
    });
}

static const Peer peers[] = {{"sort_keys", sort<false>}, {"sort_pairs", sort<true>}};
