/* Arrays in files: NumPy's .npy, or raw bytes. */
#include "base/file.h"
#include "base/os.h"
#include "base/parallel.h"
#include "manifest/custom/custom.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAX_HEADER_BYTES 10000 /* as NumPy's own */
#define BLOCK_BYTES (2 * GML_MIB)

typedef struct file_args {
    uint64_t offset, element_bytes;
    uint64_t version; /* so that the array's key changes with the file */
    char path[];
} file_args;

typedef struct reading {
    const file_args *args;
    char *out;
    size_t bytes;
    bool *was_read; /* by block */
} reading;

static void read_blocks(void *context, size_t first, size_t count) {
    const reading *job = context;
    FILE *file = fopen(job->args->path, "rb");
    if (!file)
        return;
    bool ok = gml_os_seek(file, job->args->offset + first * BLOCK_BYTES);
    for (size_t block = first; ok && block < first + count; block++) {
        size_t bytes = GML_MIN(BLOCK_BYTES, job->bytes - block * BLOCK_BYTES);
        ok = job->was_read[block] = fread(job->out + block * BLOCK_BYTES, 1, bytes, file) == bytes;
    }
    fclose(file);
}

/* On all threads: a file that is in memory already is read as fast as it can be copied. */
static void read_elements(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const file_args *args = in->args;
    const size_t blocks = gml_ceil_div(count * args->element_bytes, BLOCK_BYTES);
    reading job = {args, out, count * args->element_bytes, gml_allocate(blocks + 1, sizeof(bool))};
    gml_parallel_for(blocks, SIZE_MAX, read_blocks, &job);
    if (memchr(job.was_read, false, blocks) || gml_os_file_version(args->path) != args->version)
        gml_error_set(in->error, false, "%s changed while it was in use", gml_path_name(args->path));
    free(job.was_read);
}

static gml_label npy_type(gml_type type) {
    return gml_label_format("%c%c%zu", gml_type_bytes(type) == 1 ? '|' : '<', gml_type_kind(type),
                            gml_type_bytes(type));
}

/* The header is a Python dictionary, which other writers than NumPy space and quote in their own ways. */
static const char *header_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool check_type(const char *description, gml_type type, gml_error *error) {
    gml_label found = gml_label_format("%.*s", (int)strcspn(description, "'\""), description);
    gml_label wanted = npy_type(type);
    bool order_fits = *found.text && strchr(gml_type_bytes(type) == 1 ? "<=|>" : "<=", *found.text);
    return (order_fits && strcmp(found.text + 1, wanted.text + 1) == 0) ||
           GML_FAIL(error, "it holds %s, but the type is %s; save it with astype('%s')",
                    *description == '[' ? "records" : found.text, gml_type_name(type).text, wanted.text);
}

static bool check_shape(const char *shape, bool fortran_order, double held, gml_error *error) {
    double scalars = 1;
    unsigned long_sides = 0;
    for (shape++; isdigit((unsigned char)*(shape += strspn(shape, " ,L"))); shape += strspn(shape, "0123456789")) {
        double side = (double)strtoull(shape, NULL, 10);
        scalars *= side;
        long_sides += side > 1;
    }
    if (fortran_order && long_sides > 1)
        return GML_FAIL(error, "it is in Fortran order; save numpy.ascontiguousarray of it");
    return scalars == held ||
           GML_FAIL(error, "it is cut short or damaged: its header tells of %.15g values, but %.15g follow", scalars,
                    held);
}

static double scalars_from(const char *path, uint64_t offset, gml_type type) {
    return (double)(gml_os_file_bytes(path) - offset) / (double)gml_type_bytes(type);
}

static bool check_header(FILE *file, const char *path, gml_type type, uint64_t *offset, gml_error *error) {
    unsigned char start[12] = {0};
    char header[MAX_HEADER_BYTES + 1] = "";
    if (fread(start, 1, 10, file) != 10 || memcmp(start, MAGIC, 6) != 0)
        return GML_FAIL(error, "it is not a .npy file");
    size_t length_bytes = start[6] == 1 ? 2 : 2 + fread(start + 10, 1, 2, file);
    size_t length = start[8] | (size_t)start[9] << 8 | (size_t)start[10] << 16 | (size_t)start[11] << 24;
    if (length > MAX_HEADER_BYTES)
        return GML_FAIL(error, "its header is longer than the limit of %d bytes", MAX_HEADER_BYTES);
    bool is_whole = fread(header, 1, length, file) == length;
    const char *description = header_value(header, "descr");
    const char *order = header_value(header, "fortran_order");
    const char *shape = header_value(header, "shape");
    if (!is_whole || !*description || (*order != 'T' && *order != 'F') || *shape != '(')
        return GML_FAIL(error, "its header is damaged");
    *offset = 8 + length_bytes + length;
    return check_type(description, type, error) &&
           check_shape(shape, *order == 'T', scalars_from(path, *offset, type), error);
}

/* An archive starts with its first member's header, which ends in that member's name. */
static bool is_npz(const unsigned char *start, size_t length) {
    size_t name_end = 30 + (size_t)start[26] + 256 * (size_t)start[27];
    return memcmp(start, "PK\3\4", 4) == 0 && name_end <= length && memcmp(start + name_end - 4, ".npy", 4) == 0;
}

/* Its content tells the kind of a file, and else its name. */
static bool find_data(FILE *file, const char *path, gml_type type, uint64_t *offset, gml_error *error) {
    unsigned char start[512] = {0};
    size_t length = fread(start, 1, sizeof start, file);
    bool is_npy = memcmp(start, MAGIC, 6) == 0;
    if (!is_npy && (is_npz(start, length) || gml_glob_matches("*.npz", path)))
        return GML_FAIL(error, "it is an .npz archive; save the one array with numpy.save");
    if (!is_npy && !gml_glob_matches("*.npy", path))
        return true;
    return (fseek(file, 0, SEEK_SET) == 0 || GML_FAIL(error, "%s", strerror(errno))) &&
           check_header(file, path, type, offset, error);
}

bool gml_check_array_file(const char *path, const gml_field_layout *field, uint64_t *count, uint64_t *offset,
                          gml_error *error) {
    gml_type type = field->type;
    if (gml_os_path_kind(path) > GML_PATH_FILE)
        return GML_FAIL(error, "it is not a plain file");
    FILE *file = fopen(path, "rb");
    if (!file)
        return GML_FAIL(error, "%s", strerror(errno));
    *offset = 0;
    bool ok = find_data(file, path, type, offset, error);
    fclose(file);
    double held = scalars_from(path, *offset, type);
    if (!*count)
        *count = (uint64_t)held / field->components;
    uint64_t scalars = *count * field->components;
    return ok && (held == (double)scalars || GML_FAIL(error, "it holds %.15g values of %s, but %llu are needed", held,
                                                      gml_type_name(type).text, (unsigned long long)scalars));
}

const gml_array *gml_file_values(gml_user_case *user, const gml_template *file, const gml_field_layout *field,
                                 uint64_t count) {
    gml_arena *arena = &user->c->arena;
    const char *name = gml_user_text(user, file);
    const char *path = gml_path_join(arena, user->scope.manifest_dir, name);
    size_t args_bytes = sizeof(file_args) + strlen(path) + 1;
    file_args *args = gml_arena_allocate(arena, 1, args_bytes);
    args->element_bytes = gml_field_bytes(field);
    args->version = gml_os_file_version(path);
    memcpy(args->path, path, strlen(path) + 1);
    gml_error error;
    if (!gml_check_array_file(path, field, &count, &args->offset, &error))
        gml_user_reject(user, "%s: %s", gml_path_shown(name), error.text);
    return gml_recipe(
        user->c, &(gml_array_desc){count, field->type, field->components, read_elements, true, {args, args_bytes}});
}

/* NumPy ends its header with a comma. */
static bool may_replace(const char *path) {
    char header[128] = "";
    FILE *file = gml_os_path_kind(path) == GML_PATH_FILE ? fopen(path, "rb") : NULL;
    if (!file)
        return true;
    size_t length = fread(header, 1, sizeof header - 1, file);
    fclose(file);
    return !length || (memcmp(header, MAGIC, 6) == 0 && strstr(header + 10, ",)} "));
}

bool gml_save_npy(const char *path, gml_type type, const uint64_t *shape, size_t rank, const void *data,
                  gml_error *error) {
    enum { HEADER_BYTES = 128 - 10 }; /* the data starts on a multiple of 64 */
    if (!may_replace(path))
        return GML_FAIL(error, "'%s' was not saved by this program, so it stays; move it away", path);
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
