/* Records of floats. `layout` is aos, soa, or aosoa in blocks of BLOCK records. A record is FIELDS floats, of which
   the first FIELDS_USED are updated in place; or it is an ELEMENT, padded by the rules of LAYOUT, of which every
   float is updated or, if OPERATION says so, read. */
#include "workloads/pieces/traffic.h"
#include "workloads/workloads.h"

#include <string.h>

#define PADDING 1.0F /* what vec4.comp stores there */

typedef struct records {
    uint32_t count, fields, used, seed;
    uint32_t block;   /* records whose like fields lie side by side: 1 for AoS, all for SoA */
    uint32_t words;   /* that a record takes up */
    uint32_t padding; /* a bit for each of those that is no field */
} records;

static float updated(float value) { return 0.5F * value + 1; } /* exact, whether or not it is fused */

static void lay_out_blocks(records r, uint32_t first, uint32_t count, float *out) {
    for (uint32_t done = 0; done < count;) {
        uint32_t run = (first + done) / r.block;
        uint32_t lane = (first + done) % r.block;
        uint32_t field = run % r.fields;
        uint32_t record = run / r.fields * r.block + lane;
        uint32_t length = GML_MIN(count - done, r.block - lane);
        uint32_t changed = field < r.used && record < r.count ? GML_MIN(length, r.count - record) : 0;
        float *column = out + done;
        for (uint32_t i = 0; i < length; i++)
            column[i] = gml_random_real(r.seed, (record + i) * r.fields + field);
        for (uint32_t i = 0; i < changed; i++)
            column[i] = updated(column[i]);
        done += length;
    }
}

static void lay_out_rows(records r, uint32_t first, uint32_t count, float *out) {
    for (uint32_t i = 0; i < count; i++)
        out[i] = gml_random_real(r.seed, first + i);
    for (uint32_t field = 0; field < r.used; field++)
        for (uint32_t i = (field + r.fields - first % r.fields) % r.fields; i < count; i += r.fields)
            out[i] = updated(out[i]);
}

static void lay_out_padded(records r, uint32_t first, uint32_t count, float *out) {
    uint32_t word = first % r.words;
    uint32_t field = first / r.words * r.fields; /* counted through all records */
    for (uint32_t before = 0; before < word; before++)
        field += !(r.padding >> before & 1);
    for (uint32_t i = 0; i < count; i++) {
        if (r.padding >> word & 1) {
            out[i] = PADDING;
        } else {
            float value = gml_random_real(r.seed, field++);
            out[i] = r.used ? updated(value) : value;
        }
        word = word + 1 < r.words ? word + 1 : 0;
    }
}

/* Every record gets the same values in every layout, and whatever is not used must keep its value. */
static void make_records(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const records r = *(const records *)in->args;
    if (r.padding)
        lay_out_padded(r, (uint32_t)first, (uint32_t)count, out);
    else
        (r.block > 1 ? lay_out_blocks : lay_out_rows)(r, (uint32_t)first, (uint32_t)count, out);
}

static const gml_array *records_after(gml_case *c, records shape, uint32_t used) {
    shape.used = used;
    size_t floats = gml_round_up(shape.count, shape.block) * shape.words;
    if (!used && shape.block == 1 && !shape.padding)
        return gml_random(c, shape.seed, floats, GML_RANDOM_REALS);
    return gml_recipe(c, &(gml_array_desc){floats, GML_F32, .make = make_records, .args = GML_BYTES(shape)});
}

static void make_checksums(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t seed = ((const uint32_t *)in->args)[0];
    const uint32_t fields = ((const uint32_t *)in->args)[1];
    uint32_t *sums = memset(out, 0, 4 * count);
    for (uint32_t field = 0; field < fields; field++)
        for (uint32_t i = 0; i < (uint32_t)count; i++) {
            union {
                float real;
                uint32_t bits;
            } value = {gml_random_real(seed, ((uint32_t)first + i) * fields + field)};
            sums[i] += value.bits;
        }
}

static records plain_records(gml_case *c) {
    uint32_t fields = gml_param_in(c, "FIELDS", 1, 256);
    return (records){gml_count(c, 4ULL * fields), fields, gml_param_in(c, "FIELDS_USED", 1, fields), .words = fields};
}

/* `packed` is the scalar layout done by hand, in an array of floats. */
static records declared_records(gml_case *c) {
    enum { STD140, STD430, SCALAR, PACKED };
    /* A word a letter: x is a field, and a dot is padding. */
    static const char *const pictures[][3] = {
        {"x...", "x", "x"}, {"xxx.", "xxx.", "xxx"}, {"x...xxx.xx..x...x...", "x...xxx.xxxx", "xxxxxxxx"}};
    const char *const *element = pictures[GML_CHOICE(c, "ELEMENT", "float", "vec3", "Particle")];
    uint32_t rules = GML_CHOICE(c, "LAYOUT", "std140", "std430", "scalar", "packed");
    if (rules == SCALAR)
        gml_require(c, GML_FEATURE_SCALAR_LAYOUT);
    const char *picture = element[GML_MIN(rules, SCALAR)];
    records shape = {gml_count(c, 4 * strlen(element[STD140]))};
    for (; picture[shape.words]; shape.words++)
        shape.padding |= (uint32_t)(picture[shape.words] == '.') << shape.words;
    shape.used = shape.fields = (uint32_t)strlen(element[SCALAR]);
    gml_metric(c, "useful_bytes_per_record", 4.0 * shape.fields);
    gml_metric(c, "stored_bytes_per_record", 4.0 * shape.words);
    return shape;
}

static uint32_t block_length(gml_case *c, uint32_t count) {
    enum { AOS, SOA };
    switch (GML_CHOICE(c, "layout", "aos", "soa", "aosoa")) {
    case AOS: return 1;
    case SOA: return count;
    default: return gml_param_in(c, "BLOCK", 1, 1024);
    }
}

void gml_workload_records(gml_case *c) {
    bool declared = gml_point_find(c->point, "ELEMENT") != NULL;
    bool reads = declared && GML_CHOICE(c, "OPERATION", "update", "read");
    records shape = declared ? declared_records(c) : plain_records(c);
    shape.seed = gml_seed(c, 0);
    shape.block = block_length(c, shape.count);

    gml_dispatch_desc dispatch = {
        .threads = {shape.count}, .push = GML_BYTES(shape.count), .macros = {{"FIELDS", shape.fields}}};
    dispatch.slots[0] =
        gml_resource(c, &(gml_resource_desc){"the records", .data = records_after(c, shape, 0),
                                             .expect = reads ? NULL : records_after(c, shape, shape.used)});
    const uint32_t logical[] = {shape.seed, shape.fields};
    if (reads)
        dispatch.slots[1] = gml_output(
            c, gml_recipe(c, &(gml_array_desc){shape.count, .make = make_checksums, .args = GML_BYTES(logical)}));
    gml_dispatch(c, &dispatch);

    uint64_t useful = 4ULL * shape.used * shape.count;
    uint64_t written = reads ? 4ULL * shape.count : useful;
    gml_work(c, &(gml_work_desc){.bytes = useful + written,
                                 .items = shape.count,
                                 .working_set_bytes = reads ? useful + written : useful});
    uint64_t stored = 4ULL * shape.words * shape.count;
    if (declared)
        gml_metric(c, "traffic_stored_bytes", (double)(stored + (reads ? written : stored)));
    else
        gml_model_traffic(c,
                          (gml_access_pattern){gml_ceil_div(shape.count, shape.block),
                                               .run_bytes = 4ULL * shape.used * shape.block,
                                               .period_bytes = 4ULL * shape.fields * shape.block},
                          2);
}
