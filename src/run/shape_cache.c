#include "run/shape_cache.h"

#include "base/file.h"
#include "base/os.h"

#include <stdlib.h>
#include <string.h>

#define HASH_DIGITS 16
#define LINE_LENGTH (2 * HASH_DIGITS + 1)

static const char *file_path(gml_arena *arena) {
    static const char *const places[][2] = {{"GML_CACHE_DIR", "shapes.txt"},
                                            {"XDG_CACHE_HOME", "gpu-memory-layout/shapes.txt"},
                                            {"LOCALAPPDATA", "gpu-memory-layout/shapes.txt"},
                                            {"HOME", ".cache/gpu-memory-layout/shapes.txt"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *folder = getenv(places[i][0]);
        if (folder && *folder)
            return gml_path_join(arena, folder, places[i][1]);
    }
    return NULL;
}

static size_t position_of(const gml_shape_cache *cache, uint64_t key) {
    size_t i = 0;
    while (i < cache->count && cache->entries[i].key != key)
        i++;
    return i;
}

/* It becomes the newest, in place of its older self or, in a full cache, of the oldest. */
static void put(gml_shape_cache *cache, gml_cached_shape entry) {
    size_t old = position_of(cache, entry.key) % GML_MOST_CACHED_SHAPES;
    if (old < cache->count)
        memmove(&cache->entries[old], &cache->entries[old + 1], (--cache->count - old) * sizeof entry);
    cache->entries[cache->count++] = entry;
}

static void merge_file(gml_shape_cache *cache, gml_arena *arena, const char *path) {
    size_t bytes = 0;
    const char *text = path && gml_os_path_kind(path) == GML_PATH_FILE
                           ? gml_read_file_up_to(arena, path, 1, &bytes, &(gml_error){0})
                           : NULL;
    for (size_t at = 0; text && at < bytes; at += strcspn(text + at, "\n") + 1) {
        char *end = NULL;
        gml_cached_shape entry = {.key = strtoull(text + at, &end, 16)};
        entry.shape = strtoull(end, &end, 16);
        if (end == text + at + LINE_LENGTH)
            put(cache, entry);
    }
}

uint64_t gml_shape_cache_find(gml_shape_cache *cache, uint64_t key) {
    if (position_of(cache, key) == cache->count) {
        gml_arena arena = {0};
        merge_file(cache, &arena, file_path(&arena));
        gml_arena_free(&arena);
    }
    size_t i = position_of(cache, key);
    return i < cache->count ? cache->entries[i].shape : 0;
}

/* The file is replaced whole, just after what other processes have added was read. */
void gml_shape_cache_add(gml_shape_cache *cache, gml_cached_shape entry) {
    gml_arena arena = {0};
    gml_text text = {0};
    const char *path = file_path(&arena);
    merge_file(cache, &arena, path);
    put(cache, entry);
    for (size_t i = 0; i < cache->count; i++)
        gml_text_append(&text, "%s %s\n", gml_hash_label(cache->entries[i].key).text,
                        gml_hash_label(cache->entries[i].shape).text);
    if (path && gml_make_folders(gml_path_folder(&arena, path)) && gml_os_path_kind(path) != GML_PATH_STREAM)
        gml_write_text(path, text.data, &(gml_error){0});
    free(text.data);
    gml_arena_free(&arena);
}
