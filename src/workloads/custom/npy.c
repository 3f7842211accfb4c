/* Arrays in files: NumPy's .npy, or raw bytes. */
#include "base/file.h"
#include "base/os.h"
#include "workloads/custom/custom.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

typedef struct file_args {
    uint64_t offset, element_bytes;
    char path[];
} file_args;

static void read_elements(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const file_args *args = in->args;
    FILE *file = fopen(args->path, "rb");
    if (!file || fseek(file, (long)args->offset, SEEK_SET) != 0 ||
        fread(out, args->element_bytes, count, file) != count) {
        gml_log("error: %s changed while it was in use", args->path);
        exit(EXIT_FAILURE);
    }
    fclose(file);
}

static gml_label npy_type(gml_type type) {
    return gml_label_format("%c%c%zu", gml_type_bytes(type) == 1 ? '|' : '<', gml_type_kind(type),
                            gml_type_bytes(type));
}

/* Gives where the data starts. */
static bool check_header(FILE *file, gml_type type, uint64_t *offset, gml_error *error) {
    unsigned char start[12] = {0};
    char header[4096] = "";
    if (fread(start, 1, 10, file) != 10 || memcmp(start, MAGIC, 6) != 0)
        return GML_FAIL(error, "it is not a .npy file");
    size_t length_bytes = start[6] == 1 ? 2 : 2 + fread(start + 10, 1, 2, file);
    size_t length = start[8] | (size_t)start[9] << 8 | (size_t)start[10] << 16 | (size_t)start[11] << 24;
    if (length >= sizeof header || fread(header, 1, length, file) != length)
        return GML_FAIL(error, "its header is damaged");
    *offset = 8 + length_bytes + length;
    const char *description = strstr(header, "'descr':");
    char found[16] = "records";
    if (description)
        sscanf(description, "'descr': '%15[^']", found);
    if (strcmp(found, npy_type(type).text) != 0)
        return GML_FAIL(error, "it holds %s, but the type is %s; save it with astype('%s')", found,
                        gml_type_name(type).text, npy_type(type).text);
    return !strstr(header, "'fortran_order': True") ||
           GML_FAIL(error, "it is in Fortran order; save numpy.ascontiguousarray of it");
}

static bool check_file(const char *path, const gml_field_layout *field, uint64_t *count, uint64_t *offset,
                       gml_error *error) {
    gml_type type = field->type;
    FILE *file = fopen(path, "rb");
    if (!file)
        return GML_FAIL(error, "%s", strerror(errno));
    bool ok = !gml_glob_matches("*.npy", path) || check_header(file, type, offset, error);
    fclose(file);
    double held = (double)(gml_os_file_bytes(path) - *offset) / (double)gml_type_bytes(type);
    if (!*count)
        *count = (uint64_t)held / field->components;
    uint64_t scalars = *count * field->components;
    return ok && (held == (double)scalars || GML_FAIL(error, "it holds %.15g values of %s, but %llu are needed", held,
                                                      gml_type_name(type).text, (unsigned long long)scalars));
}

const gml_array *gml_file_values(gml_user_case *user, const char *name, const gml_field_layout *field, uint64_t count) {
    gml_arena *arena = &user->c->arena;
    name = gml_user_text(user, name);
    const char *path = gml_path_join(arena, user->scope.manifest_dir, name);
    size_t args_bytes = sizeof(file_args) + strlen(path) + 1;
    file_args *args = gml_arena_allocate(arena, 1, args_bytes);
    args->element_bytes = gml_field_bytes(field);
    memcpy(args->path, path, strlen(path) + 1);
    gml_error error;
    if (!check_file(path, field, &count, &args->offset, &error))
        gml_user_reject(user, "%s: %s", gml_path_shown(name), error.text);
    return gml_recipe(
        user->c, &(gml_array_desc){count, field->type, field->components, read_elements, true, {args, args_bytes}});
}

bool gml_save_npy(const char *path, gml_type type, const uint64_t *shape, size_t rank, const void *data,
                  gml_error *error) {
    enum { HEADER_BYTES = 128 - 10 }; /* the data starts on a multiple of 64 */
    gml_text header = {0};
    size_t scalars = 1;
    gml_text_append(&header, "{'descr': '%s', 'fortran_order': False, 'shape': (", npy_type(type).text);
    for (size_t i = 0; i < rank; i++) {
        gml_text_append(&header, "%llu,", (unsigned long long)shape[i]);
        scalars *= shape[i];
    }
    gml_text_append(&header, ")}");
    FILE *file = fopen(path, "wb");
    bool ok = file && fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES, 0, HEADER_BYTES - 1, header.data) > 0 &&
              fwrite(data, gml_type_bytes(type), scalars, file) == scalars;
    ok = file && fclose(file) == 0 && ok;
    free(header.data);
    return ok || GML_FAIL(error, "cannot save %s: %s", gml_path_name(path), strerror(errno));
}
