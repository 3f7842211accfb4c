/* A buffer's size: what its file holds, what the shader declares, or else an element for each thread. */
#include "base/file.h"
#include "manifest/custom/custom.h"
#include "manifest/custom/reader.h"
#include "manifest/infer/inferring.h"

#include <string.h>

const char *gml_amount_text(gml_arena *arena, const cJSON *amount) {
    const gml_value value = gml_json_value(amount);
    return gml_arena_format(arena, "%s", value.text ? value.text : gml_value_label(value).text);
}

cJSON *gml_amount_json(const char *expression) {
    double number = 0;
    return gml_evaluate(expression, &(gml_point){0}, &number, &(gml_error){0}) ? cJSON_CreateNumber(number)
                                                                               : cJSON_CreateString(expression);
}

static bool is_amount(gml_inferring *job, const cJSON *amount, const char *what) {
    GML_EACH (side, amount)
        if (!is_amount(job, side, what))
            return false;
    if (!amount || amount->child)
        return true;
    const char *text = gml_amount_text(job->arena, amount);
    double number = 0;
    if (!gml_evaluate(text, &job->point, &number, job->error)) /* a device's limit is not known yet */
        return job->error->unsupported || strstr(text, "size_bytes") ||
               GML_FAIL(job->error, "%s: %s", what, job->error->text);
    return number > 0 || GML_FAIL(job->error, "%s: %s is not above 0", what, text);
}

bool gml_check_amounts(gml_inferring *job) {
    return is_amount(job, gml_json(job->experiment, "threads"), "threads") &&
           is_amount(job, gml_json(job->experiment, "groups"), "groups") && is_amount(job, job->desc->count, "count");
}

static const char *as_factor(gml_arena *arena, const char *text) {
    return strpbrk(text, "+-/%<>=&|") ? gml_arena_format(arena, "(%s)", text) : text;
}

static bool is_tuned(const gml_inferring *job, const char *text) {
    const gml_expression *expression = gml_expression_parse(job->arena, text);
    bool any = false;
    for (size_t i = 0; i < expression->name_count; i++)
        any |= gml_json(gml_json(job->experiment, "tune"), expression->names[i]) != NULL;
    return any;
}

/* The threads along one side of the grid. NULL if there is no such side, or if tuning would change the size. */
static const char *threads_along(const gml_inferring *job, int axis) {
    const cJSON *threads = gml_json(job->experiment, "threads");
    const cJSON *side = cJSON_IsArray(threads) ? cJSON_GetArrayItem(threads, axis) : NULL;
    side = axis || cJSON_IsArray(threads) ? side : threads;
    const char *text = side ? gml_amount_text(job->arena, side) : NULL;
    return text && !is_tuned(job, text) ? text : NULL;
}

static int side_count(const gml_inferring *job) {
    const cJSON *threads = gml_json(job->experiment, "threads");
    return cJSON_IsArray(threads) ? cJSON_GetArraySize(threads) : threads != NULL;
}

static bool lacks_grid(const gml_inferring *job) { return !side_count(job) && !gml_json(job->experiment, "groups"); }

static const char *all_threads(const gml_inferring *job) {
    const char *product = NULL;
    for (int axis = 0; axis < side_count(job); axis++) {
        const char *side = threads_along(job, axis);
        if (!side)
            return NULL;
        if (strchr(side, '/')) /* a grid is rounded up */
            side = gml_arena_format(job->arena, "ceil_div(%s, 1)", side);
        product =
            product ? gml_arena_format(job->arena, "%s*%s", as_factor(job->arena, product), as_factor(job->arena, side))
                    : side;
    }
    return product;
}

/* 0 without a file that can tell. Describing the case reports what is wrong with one. */
static uint64_t count_in_file(const gml_inferring *job, const cJSON *owner) {
    const char *file = gml_json_text(gml_json(owner, "init"), "file");
    file = file ? file : gml_json_text(gml_json(owner, "expect"), "file");
    if (!file || !gml_json_text(owner, "type"))
        return 0;
    gml_custom_field field = {0};
    gml_reader reader = {job->arena, .variant = &(gml_custom_variant){0}};
    gml_read_type(&reader, gml_arena_format(job->arena, "%s", gml_json_text(owner, "type")), &field);
    uint64_t count = 0;
    return gml_check_array_file(gml_path_join(job->arena, job->draft.folder, file),
                                &(gml_field_layout){.type = field.type, .components = field.components}, &count,
                                &(uint64_t){0}, &(gml_error){0})
               ? count
               : 0;
}

static void ask_for_count(gml_inferring *job) {
    for (size_t i = 0; i < job->result->missing_count; i++)
        if (job->result->missing[i].kind == GML_MISSING_COUNT)
            return;
    if (!lacks_grid(job))
        gml_add_missing(job, GML_MISSING_COUNT, "", "the elements of each buffer, which this grid does not tell");
}

void gml_infer_count(gml_inferring *job, const gml_resource_use *use, gml_element_type type, cJSON *buffer) {
    const gml_block_shape *shape = &use->shape;
    uint64_t known = count_in_file(job, buffer);
    GML_EACH (field, gml_json(buffer, "fields"))
        known = known ? known : count_in_file(job, field);
    /* Before arrays could be without a length, a block ended with one of a single element. */
    const bool is_open = use->constant_reach == UINT64_MAX || !use->constant_reach || !shape->stride;
    uint64_t length = shape->length > 1 || !is_open ? GML_MAX(shape->length, use->constant_reach % UINT64_MAX) : 0;
    if (!length && shape->length && !use->constant_reach)
        length = 1;
    if (!known && length)
        known = type.before + length * type.per_element;
    const char *count = job->desc->count ? gml_amount_text(job->arena, job->desc->count) : all_threads(job);
    if (gml_json(buffer, "count"))
        return;
    if (known || !count) {
        if (!known)
            ask_for_count(job);
        cJSON_AddNumberToObject(buffer, "count", (double)GML_MAX(known, 1));
        return;
    }
    const uint64_t factor = type.per_element * (shape->stride ? gml_ceil_div(use->widest_stride, shape->stride) : 1);
    if (factor > 1)
        count = gml_arena_format(job->arena, "%llu*%s", (unsigned long long)factor, as_factor(job->arena, count));
    if (type.before)
        count = gml_arena_format(job->arena, "%u + %s", type.before, count);
    cJSON_AddItemToObject(buffer, "count", gml_amount_json(count));
}

void gml_infer_extent(gml_inferring *job, const gml_shader_binding *binding, cJSON *buffer) {
    const int dimensions = (int)binding->dimensions;
    const char *layers = binding->is_layered ? threads_along(job, dimensions) : NULL;
    if (!gml_json(buffer, "layers") && (layers || binding->is_cube))
        cJSON_AddItemToObject(buffer, "layers", gml_amount_json(binding->is_cube ? "6" : layers));
    if (gml_json(buffer, "extent"))
        return;
    cJSON *extent = cJSON_AddArrayToObject(buffer, "extent");
    for (int axis = 0; axis < dimensions && threads_along(job, axis); axis++)
        cJSON_AddItemToArray(extent, gml_amount_json(threads_along(job, axis)));
    if (cJSON_GetArraySize(extent) < dimensions && !lacks_grid(job))
        gml_add_missing(job, GML_MISSING_EXTENT, gml_amount_text(job->arena, gml_json(buffer, "name")),
                        gml_arena_format(job->arena, "its %d side%s, which this grid does not tell", dimensions,
                                         dimensions > 1 ? "s" : ""));
}
