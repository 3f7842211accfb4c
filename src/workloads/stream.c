/* One pass over a buffer: `operation` says which. */
#include "case/streams.h"
#include "workloads/workloads.h"

static void describe_copy_command(gml_case *c) {
    uint32_t count = gml_count(c, 4);
    const gml_array *words = gml_random(c, gml_seed(c, 0), count, GML_RANDOM_BITS);
    gml_slot in = gml_input(c, words);
    gml_copy(c, in, gml_output(c, words));
    gml_work(c, &(gml_work_desc){.bytes = 8ULL * count, .items = count});
}

static void repeat_word(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const uint32_t word = *(const uint32_t *)in->args;
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = word;
}

static void describe_fill_command(gml_case *c) {
    uint32_t count = gml_count(c, 4);
    uint32_t word = gml_seed(c, 0);
    gml_fill(c, gml_output(c, gml_recipe(c, &(gml_array_desc){count, .make = repeat_word, .args = GML_BYTES(word)})),
             word);
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * count, .items = count, .ceiling = GML_CEILING_WRITE});
}

void gml_workload_stream(gml_case *c) {
    static const gml_describe_fn operations[] = {gml_describe_read, gml_describe_write, gml_describe_copy,
                                                 describe_copy_command, describe_fill_command};
    operations[GML_CHOICE(c, "operation", "read", "write", "copy", "copy_command", "fill_command")](c);
}
