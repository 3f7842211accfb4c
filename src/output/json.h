/* Private to this folder: the parts of a run's JSON. */
#pragma once

#include "run/run.h"

static inline void gml_json_add(cJSON *object, const char *key, cJSON *value) {
    cJSON_AddItemToObject(object, key, value);
}

static inline void gml_json_add_count(cJSON *object, const char *key, uint64_t count) {
    cJSON_AddNumberToObject(object, key, (double)count);
}

static inline cJSON *gml_text_or_null(const char *text) { return text ? cJSON_CreateString(text) : cJSON_CreateNull(); }

/* For times and counts, where 0 means that there is none. */
static inline cJSON *gml_positive_or_null(double value) {
    return value > 0 ? cJSON_CreateNumber(value) : cJSON_CreateNull();
}

static inline cJSON *gml_triple_json(const uint32_t value[3]) {
    return cJSON_CreateDoubleArray((double[]){value[0], value[1], value[2]}, 3);
}

static inline cJSON *gml_interval_json(gml_interval interval) {
    return interval.known ? cJSON_CreateDoubleArray((double[]){interval.low, interval.high}, 2) : cJSON_CreateNull();
}

cJSON *gml_device_json(const gml_device *facts);
cJSON *gml_params_json(gml_params params);
/* An object with a case's variant and params, after its experiment if asked. */
cJSON *gml_identity_json(const gml_result *result, bool with_experiment);
cJSON *gml_case_json(const gml_result *result, const gml_run_experiment *experiment, const gml_ceilings *ceilings);
