// sparse:KIND:ROWS:MEAN_ROW:LONGEST_ROW
#include "harness.cuh"

#include "../src/workloads/sparse/pattern.h"

#include <algorithm>
#include <cusparse.h>

static __global__ void fill_rows(gml_sparse m, const uint32_t *starts, uint32_t *columns, float *values, float *x) {
    uint32_t row = (uint32_t)thread_index();
    if (row >= m.rows)
        return;
    x[row] = gml_sparse_x(m, row);
    for (uint32_t entry = starts[row]; entry < starts[row + 1]; entry++) {
        columns[entry] = gml_sparse_column(m, row, entry - starts[row], starts[row + 1] - starts[row]);
        values[entry] = gml_sparse_value(m, entry);
    }
}

static gml_sparse pattern_of(const Job &job) {
    const std::vector<std::string> kinds = {GML_SPARSE_KIND_NAMES};
    auto kind = (uint32_t)(std::find(kinds.begin(), kinds.end(), job.word(0)) - kinds.begin());
    CHECK(kind == kinds.size());
    return {gml_mix(1), kind, (uint32_t)job.number(1), (uint32_t)job.number(2), (uint32_t)job.number(3)};
}

// Prints a line for each CSR algorithm, with and without cuSPARSE's analysis of the matrix, which is not timed.
static void sparse(const Job &job) {
    const gml_sparse m = pattern_of(job);
    std::vector<uint32_t> host_starts(m.rows + 1);
    for (uint32_t row = 0; row < m.rows; row++)
        host_starts[row + 1] = host_starts[row] + gml_sparse_length(m, row);
    const size_t entries = host_starts.back();
    const Words starts(m.rows + 1), columns(entries), values(entries), x(m.rows), y(m.rows);
    CHECK(cudaMemcpy(starts.data, host_starts.data(), 4 * host_starts.size(), cudaMemcpyHostToDevice));
    fill_rows<<<blocks_for(m.rows), BLOCK_THREADS>>>(m, starts.data, columns.data, (float *)values.data,
                                                     (float *)x.data);

    static cusparseHandle_t handle = nullptr;
    if (!handle)
        CHECK(cusparseCreate(&handle));
    cusparseDnVecDescr_t in = nullptr, out = nullptr;
    CHECK(cusparseCreateDnVec(&in, m.rows, x.data, CUDA_R_32F));
    CHECK(cusparseCreateDnVec(&out, m.rows, y.data, CUDA_R_32F));
    const float one = 1, zero = 0;
    for (auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        cusparseSpMatDescr_t matrix = nullptr;
        CHECK(cusparseCreateCsr(&matrix, m.rows, m.rows, (int64_t)entries, starts.data, columns.data, values.data,
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
        auto call = [&](auto function, auto last) {
            CHECK(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F,
                           algorithm, last));
        };
        size_t bytes = 0;
        call(cusparseSpMV_bufferSize, &bytes);
        const Words scratch(bytes / 4 + 1);
        const std::string name = algorithm == CUSPARSE_SPMV_CSR_ALG1 ? "cusparseSpMV, ALG1" : "cusparseSpMV, ALG2";
        measure(job, name.c_str(), [&] { call(cusparseSpMV, scratch.data); });
        call(cusparseSpMV_preprocess, scratch.data);
        measure(job, (name + ", preprocessed").c_str(), [&] { call(cusparseSpMV, scratch.data); });
        CHECK(cusparseDestroySpMat(matrix));
    }
    CHECK(cusparseDestroyDnVec(in));
    CHECK(cusparseDestroyDnVec(out));
}

static const Peer peer("sparse", sparse);
