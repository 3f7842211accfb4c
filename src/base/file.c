#include "base/file.h"

#include "base/numbers.h"
#include "base/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *read_stream(gml_arena *arena, FILE *file, gml_error *error) {
    const size_t limit = GML_MAX_TEXT_FILE_MIB * GML_MIB;
    gml_text text = {0};
    gml_text_append(&text, "%s", "");
    char block[16384];
    size_t bytes = 0;
    bool ok = true;
    while (ok && (bytes = fread(block, 1, sizeof block, file)) > 0) {
        if (memchr(block, 0, bytes))
            ok = GML_FAIL(error, "it holds zero bytes, as UTF-16 does; save it as UTF-8");
        else if (text.length + bytes > limit)
            ok = GML_FAIL(error, "it is larger than the limit of %d MiB", GML_MAX_TEXT_FILE_MIB);
        else
            gml_text_append(&text, "%.*s", (int)bytes, block);
    }
    if (ok && ferror(file))
        ok = GML_FAIL(error, "%s", strerror(errno));
    size_t mark = strncmp(text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    char *copy = ok ? gml_arena_format(arena, "%s", text.data + mark) : NULL;
    free(text.data);
    return copy;
}

char *gml_read_text(gml_arena *arena, const char *path, gml_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        gml_error_set(error, false, "%s", strerror(errno));
        return NULL;
    }
    char *text = read_stream(arena, file, error);
    fclose(file);
    return text;
}

static bool write_directly(const char *path, const char *text, bool sync) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fputs(text, file) >= 0 && (!sync || gml_os_sync_file(file));
    return fclose(file) == 0 && written;
}

/* Writes beside the file; with `replace`, that copy then takes the file's place. */
static bool write_beside(const char *path, const char *text, bool replace, gml_error *error) {
    gml_path_kind kind = gml_os_path_kind(path);
    if (kind == GML_PATH_FOLDER)
        return GML_FAIL(error, "cannot write '%s': it is a folder", path);
    gml_arena arena = {0};
    const char *target = gml_os_real_path(&arena, path);
    const char *partial = gml_arena_format(&arena, "%s.%u.partial", target, gml_os_process_id());
    bool ok = kind == GML_PATH_STREAM
                  ? !replace || write_directly(path, text, false)
                  : write_directly(partial, text, replace) && (!replace || gml_os_replace_file(partial, target));
    if (!ok)
        gml_error_set(error, false, "cannot write '%s': %s", path, strerror(errno));
    remove(partial);
    gml_arena_free(&arena);
    return ok;
}

bool gml_write_text(const char *path, const char *text, gml_error *error) {
    return write_beside(path, text, true, error);
}

bool gml_can_write(const char *path, gml_error *error) { return write_beside(path, "\n", false, error); }

static bool is_separator(char letter) {
#ifdef _WIN32
    return letter == '/' || letter == '\\';
#else
    return letter == '/';
#endif
}

bool gml_path_is_absolute(const char *path) {
    return is_separator(path[0]) || (path[0] && path[1] == ':' && is_separator(path[2]));
}

const char *gml_path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

const char *gml_path_shown(const char *path) { return gml_path_is_absolute(path) ? gml_path_name(path) : path; }

const char *gml_path_folder(gml_arena *arena, const char *path) {
    int length = (int)(gml_path_name(path) - path);
    return length ? gml_arena_format(arena, "%.*s", GML_MAX(length - 1, 1), path) : ".";
}

const char *gml_path_join(gml_arena *arena, const char *folder, const char *path) {
    return gml_path_is_absolute(path) ? path : gml_arena_format(arena, "%s/%s", folder, path);
}
