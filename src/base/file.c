#include "base/file.h"

#include "base/numbers.h"
#include "base/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void *gml_read_file(gml_arena *arena, const char *path, size_t *bytes, gml_error *error) {
    return gml_read_file_up_to(arena, path, GML_MAX_TEXT_FILE_MIB, bytes, error);
}

void *gml_read_file_up_to(gml_arena *arena, const char *path, unsigned most_mib, size_t *bytes, gml_error *error) {
    const size_t limit = most_mib * GML_MIB;
    FILE *file = fopen(path, "rb");
    if (!file) {
        gml_error_set(error, false, "%s", strerror(errno));
        return NULL;
    }
    gml_text read = {0};
    do { /* a pipe does not tell its size */
        char piece[1 << 14];
        gml_text_append_part(&read, piece, fread(piece, 1, sizeof piece, file));
    } while (read.length <= limit && !feof(file) && !ferror(file));
    *bytes = read.length;
    bool ok = (!ferror(file) || GML_FAIL(error, "%s", strerror(errno))) &&
              (*bytes <= limit || GML_FAIL(error, "it is larger than the limit of %u MiB", most_mib));
    void *content = ok ? memcpy(gml_arena_allocate(arena, *bytes + 1, 1), read.data, *bytes) : NULL;
    free(read.data);
    fclose(file);
    return content;
}

char *gml_file_text(char *text, size_t bytes, gml_error *error) {
    if (strlen(text) < bytes) {
        gml_error_set(error, false, "it holds zero bytes, as UTF-16 does; save it as UTF-8");
        return NULL;
    }
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

char *gml_read_text(gml_arena *arena, const char *path, gml_error *error) {
    size_t bytes = 0;
    char *content = gml_read_file(arena, path, &bytes, error);
    return content ? gml_file_text(content, bytes, error) : NULL;
}

bool gml_make_folders(const char *path) {
    if (gml_os_path_kind(path) != GML_PATH_MISSING)
        return true;
    gml_arena arena = {0};
    const char *parent = gml_path_folder(&arena, path);
    bool ok = strcmp(parent, path) != 0 && gml_make_folders(parent) && (gml_os_make_folder(path) || errno == EEXIST);
    gml_arena_free(&arena);
    return ok;
}

static bool write_directly(const char *path, const void *data, size_t bytes, bool sync) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fwrite(data, 1, bytes, file) == bytes && (!sync || gml_os_sync_file(file));
    return fclose(file) == 0 && written;
}

/* Writes beside the file; with `replace`, that copy then takes the file's place. */
static bool write_beside(const char *path, const void *data, size_t bytes, bool replace, gml_error *error) {
    gml_path_kind kind = gml_os_path_kind(path);
    if (kind == GML_PATH_FOLDER)
        return GML_FAIL(error, "cannot write '%s': it is a folder", path);
    gml_arena arena = {0};
    const char *target = gml_os_real_path(&arena, path);
    const char *partial = gml_arena_format(&arena, "%s.%u.partial", target, gml_os_process_id());
    bool ok = kind == GML_PATH_STREAM
                  ? !replace || write_directly(path, data, bytes, false)
                  : write_directly(partial, data, bytes, replace) && (!replace || gml_os_replace_file(partial, target));
    if (!ok)
        gml_error_set(error, false, "cannot write '%s': %s", path, strerror(errno));
    remove(partial);
    gml_arena_free(&arena);
    return ok;
}

bool gml_write_text(const char *path, const char *text, gml_error *error) {
    return gml_write_file(path, text, strlen(text), error);
}

bool gml_write_file(const char *path, const void *data, size_t bytes, gml_error *error) {
    return write_beside(path, data, bytes, true, error);
}

bool gml_can_write(const char *path, gml_error *error) { return write_beside(path, "\n", 1, false, error); }

static bool is_separator(char letter) { return letter == '/' || letter == '\\'; }

static bool is_absolute(const char *path) {
    return is_separator(path[0]) || (path[0] && path[1] == ':' && is_separator(path[2]));
}

const char *gml_path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

const char *gml_path_shown(const char *path) { return is_absolute(path) ? gml_path_name(path) : path; }

const char *gml_path_folder(gml_arena *arena, const char *path) {
    int length = (int)(gml_path_name(path) - path);
    return length ? gml_arena_format(arena, "%.*s", GML_MAX(length - 1, 1), path) : ".";
}

const char *gml_path_join(gml_arena *arena, const char *folder, const char *path) {
    char *own = gml_arena_format(arena, "%s", path);
    for (char *at = own; *at; at++)
        if (is_separator(*at))
            *at = '/';
    return is_absolute(own) ? own : gml_arena_format(arena, "%s/%s", folder, own);
}

/* With a slash at its end. */
static const char *real_folder(gml_arena *arena, const char *folder) {
    const char *real = gml_path_join(arena, ".", gml_os_real_path(arena, folder));
    return gml_ends_with(real, "/") ? real : gml_arena_format(arena, "%s/", real);
}

const char *gml_path_from(gml_arena *arena, const char *folder, const char *path) {
    const bool is_folder = gml_os_path_kind(path) == GML_PATH_FOLDER;
    const char *name = is_folder ? "" : gml_path_name(path); /* a link keeps its own name */
    const char *from = real_folder(arena, folder);
    const char *to = real_folder(arena, is_folder ? path : gml_path_folder(arena, path));
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    char *way = gml_arena_format(arena, "%s%s", to + shared, name);
    for (const char *at = from + shared; shared && *at; at++)
        way = *at == '/' ? gml_arena_format(arena, "../%s", way) : way;
    if (is_folder && *way)
        way[strlen(way) - 1] = 0;
    return *way ? way : ".";
}
