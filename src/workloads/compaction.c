/* Keeps the words below a threshold, which `kept_percent` sets as a share of all 32-bit values. */
#include "base/parallel.h"
#include "primitives/primitives.h"
#include "workloads/pieces/words.h"
#include "workloads/workloads.h"

#include <stdlib.h>
#include <string.h>

enum { APPEND, FLAG_SCAN_SCATTER, SINGLE_PASS, APPEND_TILES };

typedef struct filter {
    gml_words words;
    uint32_t below;
} filter;

/* Gives how many of the block's words are kept. */
static uint32_t filter_block(const filter *f, size_t block, uint32_t kept[GML_BLOCK_WORDS]) {
    uint32_t length = gml_read_block(f->words, block, kept);
    uint32_t below = f->below;
    uint32_t count = 0;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t word = kept[i];
        kept[count] = word;
        count += word < below;
    }
    return count;
}

static void count_kept(const gml_ingredients *in, size_t first, size_t count, void *out) {
    uint32_t kept[GML_BLOCK_WORDS];
    for (size_t b = 0; b < count; b++)
        ((uint32_t *)out)[b] = filter_block(in->args, first + b, kept);
}

/* from[0] holds where each block's kept words start. Past the last of them, the output must stay untouched. */
static void compact_on_cpu(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t *starts = in->from[0];
    size_t blocks = in->from_count[0] - 1;
    size_t block = 0;
    for (size_t step = gml_floor_pow2(blocks); step > 0; step /= 2)
        if (block + step <= blocks && starts[block + step] <= first)
            block += step;
    uint32_t *words = out;
    uint32_t kept[GML_BLOCK_WORDS];
    size_t done = 0;
    for (; done < count && block < blocks; block++) {
        size_t skipped = first + done - starts[block];
        size_t length = filter_block(in->args, block, kept) - skipped;
        length = GML_MIN(length, count - done);
        memcpy(words + done, kept + skipped, length * sizeof *words);
        done += length;
    }
    for (; done < count; done++)
        words[done] = GML_POISON;
}

/* Ignores order. Since gml_mix is a bijection, one wrong word always changes it. */
static uint64_t fingerprint(const uint32_t *words, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += gml_mix(words[i]);
    return sum;
}

static void fingerprint_kept(const gml_ingredients *in, size_t first, size_t count, void *out) {
    uint32_t kept[GML_BLOCK_WORDS];
    for (size_t b = 0; b < count; b++)
        ((uint64_t *)out)[b] = fingerprint(kept, filter_block(in->args, first + b, kept));
}

typedef struct survey {
    const uint32_t *words;
    size_t count, kept;
    struct finding {
        uint64_t fingerprint;
        uint32_t stray_bits; /* past the kept words */
    } * blocks;
} survey;

static void survey_blocks(void *context, size_t first, size_t count) {
    const survey *job = context;
    for (size_t b = first; b < first + count; b++) {
        size_t start = b * GML_BLOCK_WORDS;
        size_t end = GML_MIN(job->count, start + GML_BLOCK_WORDS);
        size_t border = GML_MAX(start, GML_MIN(end, job->kept));
        uint32_t stray_bits = 0;
        for (size_t i = border; i < end; i++)
            stray_bits |= job->words[i] ^ GML_POISON;
        job->blocks[b] = (struct finding){fingerprint(job->words + start, border - start), stray_bits};
    }
}

static bool holds_kept_words_in_any_order(const gml_inspection *inspection) {
    const filter *f = inspection->in.args;
    const uint64_t *expected = inspection->in.from[0];
    size_t blocks = gml_block_count(f->words);
    survey job = {inspection->slots[0], f->words.count, *(const uint32_t *)inspection->in.from[1],
                  gml_allocate(blocks, sizeof *job.blocks)};
    gml_parallel_for(blocks, 256, survey_blocks, &job);
    uint64_t difference = 0;
    uint32_t stray_bits = 0;
    for (size_t b = 0; b < blocks; b++) {
        difference += job.blocks[b].fingerprint - expected[b];
        stray_bits |= job.blocks[b].stray_bits;
    }
    free(job.blocks);
    if (difference)
        return GML_FAIL(inspection->error, "the output's first %zu words are not the kept ones", job.kept);
    return !stray_bits || GML_FAIL(inspection->error, "a word was written past the %zu kept ones", job.kept);
}

static bool report_work(const gml_inspection *inspection) {
    uint64_t count = ((const filter *)inspection->in.args)->words.count;
    uint64_t kept = *(const uint32_t *)inspection->in.from[0];
    gml_work(inspection->c, &(gml_work_desc){.bytes = 4 * (count + kept), .items = count});
    gml_metric(inspection->c, "kept_words", (double)kept);
    return true;
}

static void append_unordered(gml_case *c, const gml_compact_desc *desc) {
    const uint32_t push[] = {desc->count, desc->below, c->device->subgroup_size};
    gml_fill(c, desc->kept_count, 0);
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {desc->in, desc->out, desc->kept_count},
                                         .threads = {desc->count},
                                         .push = GML_BYTES(push)});
}

static void append_tiles(gml_case *c, const gml_compact_desc *desc) {
    const uint32_t push[] = {desc->count, desc->below};
    /* Where all words are kept, threads pack them PER_THREAD apart: a power of two would collide in the banks. */
    const gml_candidate shape = gml_fit(c, &(gml_candidates){NULL,
                                                             {"WORKGROUP", "PER_THREAD"},
                                                             {{{256, 20}}, {{256, 12}}, {{128, 20}}},
                                                             .bytes = 4ULL * desc->count});
    uint32_t per_thread = gml_multiple_of_4(c, "PER_THREAD", shape.values[1]);
    gml_dispatch_desc append = {.slots = {desc->in, desc->out, desc->kept_count, desc->in},
                                .threads = {gml_ceil_div(desc->count, GML_MAX(per_thread, 1))},
                                .push = GML_BYTES(push)};
    gml_define_shape(c, &append, &shape);
    gml_append_clear(c, desc->kept_count);
    gml_dispatch(c, &append);
}

void gml_workload_compaction(gml_case *c) {
    uint64_t percent = gml_param_in(c, "kept_percent", 0, 100);
    const filter f = {gml_words_of(c), (uint32_t)(percent * UINT32_MAX / 100)};
    size_t blocks = gml_block_count(f.words);
    const gml_array *counts = gml_recipe(c, &(gml_array_desc){blocks, .make = count_kept, .args = GML_BYTES(f)});
    const gml_array *total = gml_column_sums(c, counts);

    gml_compact_desc desc = {.in = gml_words_input(c, f.words), .count = f.words.count, .below = f.below};
    desc.kept_count = gml_resource(c, &(gml_resource_desc){"the count", .expect = total});
    uint32_t method = GML_CHOICE(c, "method", "append", "flag_scan_scatter", "single_pass", "append_tiles");
    if (method == APPEND || method == APPEND_TILES) {
        const gml_array *prints =
            gml_recipe(c, &(gml_array_desc){blocks, GML_U64, .make = fingerprint_kept, .args = GML_BYTES(f)});
        desc.out = gml_scratch(c, 4ULL * desc.count);
        gml_inspect(c, &(gml_inspect_desc){
                           holds_kept_words_in_any_order, GML_CHECK_EXACT, {desc.out}, GML_BYTES(f), {prints, total}});
        (method == APPEND ? append_unordered : append_tiles)(c, &desc);
    } else {
        desc.out =
            gml_output(c, gml_recipe(c, &(gml_array_desc){desc.count, .make = compact_on_cpu, .args = GML_BYTES(f),
                                                          .from = {gml_running_sums(c, counts)}}));
        if (method == SINGLE_PASS)
            gml_append_shaped_compact(c, &desc);
        else
            gml_append_flag_scan_scatter(c, &desc);
    }
    gml_work(c,
             &(gml_work_desc){.bytes = 4ULL * desc.count, .items = desc.count}); /* until the kept words are counted */
    gml_inspect(c, &(gml_inspect_desc){report_work, GML_CHECK_NONE, .args = GML_BYTES(f), .from = {total}});
}
