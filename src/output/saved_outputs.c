/* A user's outputs as .npy files, one for each field. */
#include "base/file.h"
#include "manifest/custom/custom.h"
#include "output/output.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *as_file_name(gml_arena *arena, const char *text) {
    char *name = gml_arena_format(arena, "%s", text);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(at == name ? "_" : "_-.=,", *at))
            *at = '_';
    /* A hash keeps names apart that differed only in what was replaced. */
    return strcmp(name, text) == 0
               ? name
               : gml_arena_format(arena, "%s-%08x", name, (uint32_t)gml_hash(GML_HASH_START, text, strlen(text)));
}

const char *gml_saved_output_path(gml_arena *arena, const char *folder, const gml_result *result, const char *field) {
    const gml_params axes = result->planned.point.axes;
    const char *name = result->planned.variant;
    for (size_t i = 0; i < axes.count; i++)
        if (strcmp(axes.items[i].name, "cache") != 0)
            name = gml_arena_format(arena, "%s,%s=%s", name, axes.items[i].name,
                                    gml_value_label(axes.items[i].value).text);
    return gml_arena_format(arena, "%s/%s/%s/%s.npy", folder, as_file_name(arena, result->experiment->id),
                            as_file_name(arena, name), as_file_name(arena, field));
}

size_t gml_output_shape(const gml_user_output *output, const gml_records *records, uint32_t field,
                        uint64_t shape[GML_MAX_OUTPUT_RANK]) {
    const gml_field_layout *layout = &output->layout.fields[field];
    shape[0] = records->count;
    size_t rank = !output->extent[0];
    for (size_t axis = 3; axis-- > 0;)
        if (output->extent[axis])
            shape[rank++] = output->extent[axis];
    if (layout->components > 1)
        shape[rank++] = layout->components;
    return rank;
}

bool gml_save_output(const char *path, const gml_user_output *output, const gml_records *records, uint32_t field,
                     gml_error *error) {
    uint64_t shape[GML_MAX_OUTPUT_RANK];
    size_t rank = gml_output_shape(output, records, field, shape);
    gml_arena arena = {0};
    void *values = gml_records_unpack(records, field);
    bool ok = (values || GML_FAIL(error, "the host has no memory to save an output")) &&
              (gml_make_folders(gml_path_folder(&arena, path)) ||
               GML_FAIL(error, "cannot make the folder for the saved outputs: %s", strerror(errno))) &&
              gml_save_npy(path, output->layout.fields[field].type, shape, rank, values, error);
    free(values);
    gml_arena_free(&arena);
    return ok;
}
