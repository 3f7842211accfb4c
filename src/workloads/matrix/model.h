/* The model of the products: the cycles that an H100's compute unit needs for 32 multiply-adds. L1 and shared memory
   are one array, which makes one pass a cycle: for one cache line, or for one word from each bank. Each function sets
   the metrics `global_loads_per_element` and `cycles_per_32_multiply_adds`. */
#pragma once

#include "case/case.h"

void gml_model_naive_product(gml_case *c, uint32_t n, uint32_t block);
void gml_model_shared_product(gml_case *c, uint32_t n, uint32_t block);
/* A workgroup's tile and a thread's, each as its rows and columns. */
void gml_model_register_product(gml_case *c, uint32_t n, const uint32_t tile[2], const uint32_t own[2]);
