#include "recorded_times.h"

#include "manifest/json_file.h"

#include <stdlib.h>
#include <string.h>

static const cJSON *recorded_runs(void) {
    static cJSON *runs;
    const char *paths = getenv("GML_RECORDED_RUNS");
    if (runs || !paths)
        return runs;
    runs = cJSON_CreateArray();
    gml_arena arena = {0};
    for (char *path = strtok(gml_arena_format(&arena, "%s", paths), "\n"); path; path = strtok(NULL, "\n")) {
        gml_error error;
        if (!cJSON_AddItemToArray(runs, gml_json_read(path, &error))) {
            gml_log("%s: %s", path, error.text);
            abort();
        }
    }
    gml_arena_free(&arena);
    return runs;
}

static bool is_alike_but_for_size(const cJSON *recorded, const gml_result *result) {
    bool alike = strcmp(gml_json_text(recorded, "experiment"), result->experiment->id) == 0 &&
                 strcmp(gml_json_text(recorded, "variant"), result->planned.variant) == 0 &&
                 gml_json_number(recorded, "median_ns") > 0;
    const gml_params axes = result->planned.point.axes;
    for (size_t i = 0; alike && i < axes.count; i++) {
        const cJSON *value = gml_json(gml_json(recorded, "params"), axes.items[i].name);
        alike = strcmp(axes.items[i].name, "size_bytes") == 0 ||
                (value && gml_value_equals(gml_json_value(value), axes.items[i].value));
    }
    return alike;
}

static double share_of_its_work(const cJSON *recorded, const gml_case *c) {
    const char *const keys[] = {"flops", "items", "bytes"};
    const uint64_t work[] = {c->work.flops, c->work.items, c->work.bytes};
    for (size_t i = 0; i < GML_COUNT(keys); i++)
        if (work[i] && gml_json_number(recorded, keys[i]) > 0)
            return (double)work[i] / gml_json_number(recorded, keys[i]);
    return 1;
}

static double ns_besides_samples(const cJSON *recorded) {
    const cJSON *samples = gml_json(recorded, "samples_ns");
    double ns = gml_json_number(recorded, "elapsed_s") * 1e9;
    GML_EACH (sample, samples)
        ns -= gml_json_value(sample).number;
    return ns;
}

/* The recording GPU's larger cache would flatter a case of the same size, so one of four times the size stands in, or
   else the largest. */
recorded_time recorded_time_of(const gml_result *result, const gml_case *c) {
    const double wanted = 4 * (double)c->point->size_bytes;
    const cJSON *runs = recorded_runs();
    recorded_time found = {0};
    double found_size = -1;
    GML_EACH (run, runs) {
        const cJSON *cases = gml_json(run, "cases");
        GML_EACH (recorded, cases) {
            if (!is_alike_but_for_size(recorded, result))
                continue;
            const double size = gml_json_number(gml_json(recorded, "params"), "size_bytes");
            if (found_size < wanted ? size <= found_size : size < wanted || size >= found_size)
                continue;
            found_size = size;
            found = (recorded_time){gml_json_number(recorded, "median_ns") * share_of_its_work(recorded, c),
                                    ns_besides_samples(recorded),
                                    gml_json_number(gml_json(run, "ceilings"), "copy_gb_per_s")};
        }
    }
    return found;
}
