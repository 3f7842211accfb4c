#pragma once

#include "base/arena.h"

#define GML_MAX_TEXT_FILE_MIB 16

/* A zero byte follows the content. */
void *gml_read_file(gml_arena *arena, const char *path, size_t *bytes, gml_error *error);
void *gml_read_file_up_to(gml_arena *arena, const char *path, unsigned most_mib, size_t *bytes, gml_error *error);
/* A UTF-8 file without its byte-order mark, or NULL. The error gives the cause and leaves the name to the caller. */
char *gml_read_text(gml_arena *arena, const char *path, gml_error *error);
/* The same, from what gml_read_file gave. */
char *gml_file_text(char *text, size_t bytes, gml_error *error);

/* Replaces a file so that a reader sees the old text or the new, never a part. A pipe or a device is written to. */
bool gml_write_text(const char *path, const char *text, gml_error *error);
bool gml_write_file(const char *path, const void *data, size_t bytes, gml_error *error);
/* Whether gml_write_text could, without touching the file. */
bool gml_can_write(const char *path, gml_error *error);

bool gml_make_folders(const char *path);

/* A backslash separates folders on every system, since manifests and shaders travel. */
const char *gml_path_name(const char *path);
/* For a run, which people share: an absolute path loses its folders. */
const char *gml_path_shown(const char *path);
const char *gml_path_folder(gml_arena *arena, const char *path);
const char *gml_path_join(gml_arena *arena, const char *folder, const char *path); /* an absolute path stays */
/* The way from a folder to a path, both as this process sees them. Absolute if they are on different drives. */
const char *gml_path_from(gml_arena *arena, const char *folder, const char *path);
