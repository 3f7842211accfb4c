// transpose:ROWS:COLUMNS, multiply:N, multiply_f16:N:row|column
#include "harness.cuh"

#include <cublas_v2.h>
#include <cuda_fp16.h>

static const float one = 1, zero = 0;

// Its default math mode keeps f32 products in f32: no TF32.
static cublasHandle_t blas() {
    static cublasHandle_t handle = nullptr;
    if (!handle)
        CHECK(cublasCreate(&handle));
    return handle;
}

// The matrix experiments' elements: whole numbers from -32 to 31.
static __global__ void to_whole_numbers(uint32_t *words, size_t count) {
    size_t i = thread_index();
    if (i < count)
        words[i] = __float_as_uint((float)(words[i] >> 26) - 32);
}

static __global__ void to_whole_halves(uint32_t *words, size_t count) {
    size_t i = thread_index();
    if (i < count)
        ((__half2 *)words)[i] = __floats2half2_rn((float)(words[i] >> 26) - 32, (float)(words[i] & 63) - 32);
}

static void transpose(const Job &job) {
    int rows = (int)job.number(0), columns = (int)job.number(1);
    const Words in((size_t)rows * columns), out((size_t)rows * columns);
    float *target = (float *)out.data;
    measure(job, "cublasSgeam", [&] {
        CHECK(cublasSgeam(blas(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, (const float *)in.data, columns, &zero,
                          target, rows, target, rows));
    });
}

static void multiply(const Job &job) {
    int n = (int)job.number(0);
    size_t count = (size_t)n * n;
    const Words a(count, 1), b(count, 2), product(count);
    to_whole_numbers<<<blocks_for(count), BLOCK_THREADS>>>(a.data, count);
    to_whole_numbers<<<blocks_for(count), BLOCK_THREADS>>>(b.data, count);
    // cuBLAS is column-major, so the row-major a * b is its b * a.
    measure(job, "cublasSgemm", [&] {
        CHECK(cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, (const float *)b.data, n,
                          (const float *)a.data, n, &zero, (float *)product.data, n));
    });
}

// Like ours, it sums and stores in f32. The second operand says how b is stored.
static void multiply_f16(const Job &job) {
    int n = (int)job.number(0);
    size_t count = (size_t)n * n, pairs = (count + 1) / 2;
    const cublasOperation_t b_order = job.word(1) == "column" ? CUBLAS_OP_T : CUBLAS_OP_N;
    const Words a(pairs, 1), b(pairs, 2), product(count);
    to_whole_halves<<<blocks_for(pairs), BLOCK_THREADS>>>(a.data, pairs);
    to_whole_halves<<<blocks_for(pairs), BLOCK_THREADS>>>(b.data, pairs);
    measure(job, "cublasGemmEx", [&] {
        CHECK(cublasGemmEx(blas(), b_order, CUBLAS_OP_N, n, n, n, &one, b.data, CUDA_R_16F, n, a.data, CUDA_R_16F, n,
                           &zero, product.data, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    });
}

static const Peer peers[] = {{"transpose", transpose}, {"multiply", multiply}, {"multiply_f16", multiply_f16}};
