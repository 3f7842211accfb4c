/* Updates the first FIELDS_USED of each record's FIELDS floats, in place. `layout` is aos or soa. */
#include "workloads/pieces/traffic.h"
#include "workloads/workloads.h"

typedef struct records {
    uint32_t count, fields, used, seed, soa;
} records;

static float updated(float value) { return 0.5F * value + 1; } /* exact, whether or not it is fused */

/* Every record gets the same values in both layouts, and the fields that are not used must keep theirs. */
static void lay_out(const records *shape, uint32_t used, uint32_t first, uint32_t count, float *out) {
    const records r = *shape;
    if (r.soa) {
        for (uint32_t done = 0; done < count;) {
            uint32_t field = (first + done) / r.count;
            uint32_t record = (first + done) % r.count;
            uint32_t length = GML_MIN(count - done, r.count - record);
            float *column = out + done;
            for (uint32_t i = 0; i < length; i++)
                column[i] = gml_random_real(r.seed, (record + i) * r.fields + field);
            for (uint32_t i = 0; i < length && field < used; i++)
                column[i] = updated(column[i]);
            done += length;
        }
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        out[i] = gml_random_real(r.seed, first + i);
    for (uint32_t field = 0; field < used; field++)
        for (uint32_t i = (field + r.fields - first % r.fields) % r.fields; i < count; i += r.fields)
            out[i] = updated(out[i]);
}

static void make_records(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const records *shape = in->args;
    lay_out(shape, shape->used, (uint32_t)first, (uint32_t)count, out);
}

static const gml_array *records_after(gml_case *c, records shape, uint32_t used) {
    shape.used = used;
    size_t floats = (size_t)shape.count * shape.fields;
    if (!used && !shape.soa)
        return gml_random(c, shape.seed, floats, GML_RANDOM_REALS);
    return gml_recipe(c, &(gml_array_desc){floats, GML_F32, .make = make_records, .args = GML_BYTES(shape)});
}

void gml_workload_records(gml_case *c) {
    records shape = {.fields = gml_param_in(c, "FIELDS", 1, 256), .seed = gml_seed(c, 0)};
    shape.soa = GML_CHOICE(c, "layout", "aos", "soa");
    shape.count = gml_count(c, 4ULL * shape.fields);
    uint32_t used = gml_param_in(c, "FIELDS_USED", 1, shape.fields);
    gml_slot data = gml_resource(c, &(gml_resource_desc){"the records", .data = records_after(c, shape, 0),
                                                         .expect = records_after(c, shape, used)});
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {data}, .threads = {shape.count}, .push = GML_BYTES(shape.count)});

    uint64_t useful = 4ULL * used * shape.count;
    gml_work(c, &(gml_work_desc){.bytes = 2 * useful, .items = shape.count, .working_set_bytes = useful});
    const gml_access_pattern columns = {.count = 1, .run_bytes = useful};
    const gml_access_pattern rows = {shape.count, .run_bytes = 4ULL * used, .period_bytes = 4ULL * shape.fields};
    gml_model_traffic(c, shape.soa ? columns : rows, 2);
}
