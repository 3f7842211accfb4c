/* The input of a parallel primitive, and the pieces of its CPU reference. Nothing here stores the words themselves. */
#pragma once

#include "case/case.h"
#include "workloads/pieces/distribution.h"

#define GML_BLOCK_WORDS 2048U

/* As many words as the case's size holds, drawn as its `data` axis says; default: uniform. */
gml_words gml_words_of(gml_case *c);
gml_slot gml_words_input(gml_case *c, gml_words words);

static inline size_t gml_block_count(gml_words words) { return gml_ceil_div(words.count, GML_BLOCK_WORDS); }
/* Gives the block's length: the last one may be short. */
uint32_t gml_read_block(gml_words words, size_t block, uint32_t out[GML_BLOCK_WORDS]);

/* The sum of each block. */
const gml_array *gml_block_sums(gml_case *c, gml_words words);
/* For n words, n + 1: the sum of those before each, and last the sum of all. */
const gml_array *gml_running_sums(gml_case *c, const gml_array *values);
/* For rows of words, the sum of each column. */
const gml_array *gml_column_sums(gml_case *c, const gml_array *rows);
