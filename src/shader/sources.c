/* Finds and reads a shader's files, and remembers enough of them to tell later whether one has changed. */
#include "shader/sources.h"

#include "base/file.h"
#include "base/os.h"

#include <stdlib.h>
#include <string.h>

/* As it can stand in a #line. */
static const char *quotable(gml_arena *arena, const char *path) {
    char *name = gml_arena_format(arena, "%s", gml_path_shown(path));
    for (char *at = name; (at = strpbrk(at, "\\\"")) != NULL;)
        *at = *at == '"' ? '\'' : '/';
    return name;
}

static uint64_t content_hash(const void *content, size_t bytes) {
    return content ? gml_hash(GML_HASH_START, content, bytes) : 0;
}

/* Two files of one name, from different folders, are told apart by a number. */
static const char *unused_name(gml_arena *arena, const gml_shader *shader, const char *written) {
    const char *name = quotable(arena, written);
    for (size_t i = 0; i < shader->file_count; i++)
        if (strcmp(shader->files[i].name, name) == 0)
            return gml_arena_format(arena, "%s (%zu)", name, shader->file_count + 1);
    return name;
}

static const char *look_up(gml_sources *sources, const char *path) {
    gml_shader *shader = sources->shader;
    for (size_t i = 0; i < shader->lookup_count; i++)
        if (strcmp(shader->lookups[i].path, path) == 0)
            return shader->lookups[i].real_path;
    gml_shader_lookup *added = GML_APPEND(sources->arena, shader->lookups, shader->lookup_count);
    added->path = gml_arena_format(sources->arena, "%s", path);
    return added->real_path = gml_os_real_path(sources->arena, added->path);
}

void *gml_shader_read_file(gml_sources *sources, const char *path, const char *name, size_t *bytes, gml_error *error) {
    gml_shader *shader = sources->shader;
    void *content = gml_read_file(&sources->scratch, path, bytes, error);
    const gml_shader_file file = {look_up(sources, path), unused_name(sources->arena, shader, name),
                                  content_hash(content, *bytes)};
    *GML_APPEND(sources->arena, shader->files, shader->file_count) = file;
    return content;
}

bool gml_shader_is_stale(const gml_shader *shader) {
    bool stale = false;
    for (size_t i = 0; !stale && i < shader->file_count; i++) {
        gml_arena arena = {0};
        size_t bytes = 0;
        const void *content = gml_read_file(&arena, shader->files[i].path, &bytes, &(gml_error){0});
        stale = content_hash(content, bytes) != shader->files[i].hash;
        gml_arena_free(&arena);
    }
    for (size_t i = 0; !stale && i < shader->lookup_count; i++) { /* a link may lead elsewhere now */
        const gml_shader_lookup *lookup = &shader->lookups[i];
        stale = strcmp(lookup->path, lookup->real_path) != 0 && !gml_os_same_file(lookup->path, lookup->real_path);
    }
    for (size_t i = 0; !stale && i < shader->absent_count; i++)
        stale = gml_os_path_kind(shader->absent[i]) == GML_PATH_FILE;
    return stale;
}

uint64_t gml_shader_files_key(const gml_shader *shader, bool with_paths) {
    uint64_t key = GML_HASH_START;
    for (const gml_shader_file *file = shader->files; file && file < shader->files + shader->file_count; file++)
        key = gml_hash(GML_HASH(key, file->hash), file->path, with_paths ? strlen(file->path) : 0);
    for (size_t i = 0; with_paths && i < shader->absent_count; i++)
        key = gml_hash(key, shader->absent[i], strlen(shader->absent[i]) + 1);
    return key;
}

static const gml_source *read_source(gml_sources *sources, const char *path, const char *name) {
    const char *real = look_up(sources, path);
    for (size_t i = 0; i < sources->count; i++)
        if (strcmp(sources->files[i]->path, real) == 0)
            return sources->files[i];
    gml_error error;
    size_t bytes = 0;
    char *content = gml_shader_read_file(sources, real, name, &bytes, &error);
    const gml_shader_file *file = &sources->shader->files[sources->shader->file_count - 1];
    gml_source *source = gml_arena_allocate(&sources->scratch, 1, sizeof *source);
    *source = (gml_source){file->path, file->name, content ? gml_file_text(content, bytes, &error) : NULL};
    if (source->text)
        gml_source_scan(&sources->scratch, source, sources->language);
    else
        source->why_unreadable = gml_arena_format(&sources->scratch, "%s", error.text);
    sources->bytes += bytes;
    return *GML_APPEND(&sources->scratch, sources->files, sources->count) = source;
}

const gml_source *gml_sources_find(gml_sources *sources, const gml_source *includer, const char *name) {
    gml_shader *shader = sources->shader;
    const char *const *next = sources->desc->include_dirs;
    for (const char *folder = gml_path_folder(&sources->scratch, includer->path); folder; folder = *next++) {
        const char *path = gml_path_join(&sources->scratch, folder, name);
        if (gml_os_path_kind(path) == GML_PATH_FILE)
            return read_source(sources, path, name);
        *GML_APPEND(sources->arena, shader->absent, shader->absent_count) =
            gml_arena_format(sources->arena, "%s", path);
    }
    return NULL;
}

static int by_letters(const void *left, const void *right) {
    const gml_word *a = left, *b = right;
    int order = memcmp(a->start, b->start, GML_MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

/* Most words are repeats, so a hash table drops those before the rest is sorted. */
static void list_identifiers(gml_sources *sources) {
    size_t total = 0, count = 0, bytes = 0;
    for (size_t i = 0; i < sources->count; i++)
        total += sources->files[i]->identifier_count;
    size_t slots = 2 * total + 1;
    uint32_t *table = gml_arena_allocate(&sources->scratch, slots, sizeof *table); /* 1 + an index into `words` */
    gml_word *words = gml_arena_allocate(&sources->scratch, total, sizeof *words);
    for (size_t i = 0; i < sources->count; i++)
        for (size_t k = 0; k < sources->files[i]->identifier_count; k++) {
            const gml_word *word = &sources->files[i]->identifiers[k];
            size_t slot = gml_hash(GML_HASH_START, word->start, word->length) % slots;
            while (table[slot] && by_letters(&words[table[slot] - 1], word) != 0)
                slot = (slot + 1) % slots;
            if (table[slot])
                continue;
            words[count++] = *word;
            table[slot] = (uint32_t)count;
            bytes += word->length + 1;
        }
    qsort(words, count, sizeof *words, by_letters);
    gml_shader *shader = sources->shader;
    shader->identifiers = gml_arena_allocate(sources->arena, count, sizeof *shader->identifiers);
    shader->identifier_count = count;
    char *letters = gml_arena_allocate(sources->arena, bytes, 1);
    for (size_t i = 0; i < count; letters += words[i++].length + 1)
        shader->identifiers[i] = memcpy(letters, words[i].start, words[i].length);
}

static bool is_readable(const gml_source *source, const char *what, gml_error *error) {
    return source->text || GML_FAIL(error, "cannot read the %s %s: %s", what, source->name, source->why_unreadable);
}

bool gml_sources_read(gml_sources *sources, gml_error *error) {
    const gml_shader_desc *desc = sources->desc;
    const gml_source *own =
        read_source(sources, gml_path_join(&sources->scratch, desc->folder, desc->name), desc->name);
    if (desc->preamble)
        sources->preamble = read_source(sources, desc->preamble, desc->foreign->preamble);
    /* Past a limit the compiler stops too, if it needs that much. */
    size_t includes = 0;
    for (size_t i = 0; i < sources->count; i++)
        for (size_t k = 0; k < sources->files[i]->include_count && includes++ < GML_MAX_INCLUDES &&
                           sources->bytes <= GML_MAX_TEXT_FILE_MIB * GML_MIB;
             k++)
            gml_sources_find(sources, sources->files[i], sources->files[i]->includes[k]);
    list_identifiers(sources);
    return is_readable(own, "shader", error) && (!desc->preamble || is_readable(sources->preamble, "preamble", error));
}

const char *gml_sources_macros(gml_sources *sources) {
    const gml_shader_desc *desc = sources->desc;
    bool sees_device = !desc->foreign || gml_shader_mentions(sources->shader, "GML_COMMON_GLSL");
    return gml_arena_format(&sources->scratch, "%s%s", sees_device ? desc->device_macros : "", desc->macros);
}

bool gml_shader_mentions(const gml_shader *shader, const char *identifier) {
    return shader->identifier_count && gml_names_hold(shader->identifiers, shader->identifier_count, identifier);
}
