/* The few calls that differ between operating systems. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

#include <stdio.h>

bool gml_os_is_utf8(const char *text);

double gml_os_now_ns(void); /* monotonic */
double gml_os_clock_step_ns(void);

gml_label gml_os_name(void);
gml_label gml_os_cpu_name(void);
unsigned gml_os_cpu_threads(void);
/* Moves this thread to the `nth` of the cores that it may use, without tying it there. macOS has no way to. */
void gml_os_move_to_core(unsigned nth);

/* Uninitialised; NULL when memory is short. Release with free(). */
void *gml_os_allocate_large(size_t bytes);

typedef enum gml_path_kind { GML_PATH_MISSING, GML_PATH_FILE, GML_PATH_FOLDER, GML_PATH_STREAM } gml_path_kind;
gml_path_kind gml_os_path_kind(const char *path);
const char *gml_os_real_path(gml_arena *arena, const char *path); /* as given, past any links, if it is missing */
/* Whether both exist and are one file, by whatever links. */
bool gml_os_same_file(const char *a, const char *b);
const char *gml_os_executable_path(gml_arena *arena);
bool gml_os_make_folder(const char *path);
uint64_t gml_os_file_bytes(const char *path);
/* Changes when the file is written or replaced: a hash of its size, its times and its identity. 0 without a file. */
uint64_t gml_os_file_version(const char *path);
/* Makes the file this long, and maps all of it. NULL on failure. */
void *gml_os_map_for_writing(const char *path, uint64_t bytes);
void gml_os_unmap(void *mapped, uint64_t bytes);
bool gml_os_seek(FILE *file, uint64_t offset);
bool gml_os_sync_file(FILE *file);
bool gml_os_replace_file(const char *from, const char *to);
unsigned gml_os_process_id(void);
bool gml_os_is_terminal(FILE *stream);

/* Tells other processes of this machine that this one uses `name`, until it says otherwise or ends. The last two accept
   NULL. */
typedef struct gml_os_presence gml_os_presence;
gml_os_presence *gml_os_announce_presence(const char *name);
bool gml_os_another_is_present(gml_os_presence *presence);
void gml_os_end_presence(gml_os_presence *presence);

typedef struct gml_thread gml_thread;
gml_thread *gml_thread_start(void (*run)(void *), void *context); /* NULL on failure */
void gml_thread_join(gml_thread *thread);

/* A mutex with one condition. */
typedef struct gml_monitor gml_monitor;
gml_monitor *gml_monitor_create(void);
void gml_monitor_destroy(gml_monitor *monitor);
void gml_monitor_lock(gml_monitor *monitor);
void gml_monitor_unlock(gml_monitor *monitor);
void gml_monitor_wait(gml_monitor *monitor);
void gml_monitor_wait_at_most(gml_monitor *monitor, double ns);
void gml_monitor_wake_all(gml_monitor *monitor);
