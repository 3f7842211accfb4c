/* Files are polled: that works on every system and file server, and whichever way an editor saves. */
#include "cli/watch.h"

#include "base/file.h"
#include "base/os.h"

#include <stdlib.h>
#include <string.h>

#define POLL_NS (10 * GML_MS)
#define POLLS_FOR_A_RETURN 30 /* an editor may remove or empty a file, and then write it */

typedef struct gml_watched_file watched_file;

void gml_watch_files(gml_watch *watch, gml_texts paths) {
    for (size_t i = 0; watch->is_on && i < paths.count; i++) {
        size_t at = 0;
        while (at < watch->file_count && strcmp(watch->files[at].path, paths.items[i]) != 0)
            at++;
        if (at == watch->file_count) {
            const size_t bytes = strlen(paths.items[i]) + 1;
            watch->files = gml_reallocate(watch->files, ++watch->file_count * sizeof *watch->files);
            watch->files[at] = (watched_file){memcpy(gml_allocate(bytes, 1), paths.items[i], bytes),
                                              gml_os_file_version(paths.items[i])};
        }
        watch->files[at].is_wanted = true;
    }
}

void gml_watch_drop_others(gml_watch *watch) {
    size_t kept = 0;
    for (size_t i = 0; i < watch->file_count; i++)
        if (watch->files[i].is_wanted)
            watch->files[kept++] = watch->files[i];
        else
            free(watch->files[i].path);
    watch->file_count = kept;
}

/* One that has changed since the last call, or NULL. */
static const char *poll(gml_watch *watch) {
    const char *changed = NULL;
    for (watched_file *file = watch->files; file < watch->files + watch->file_count; file++) {
        const uint64_t version = gml_os_file_version(file->path);
        changed = !changed && version != file->version ? file->path : changed;
        file->version = version;
        file->is_wanted = false;
    }
    return changed;
}

bool gml_watch_wait(gml_watch *watch) {
    if (!watch->is_on || *watch->interrupted)
        return false;
    gml_log("Watching for changes; Ctrl-C ends it.");
    gml_monitor *sleeper = gml_monitor_create();
    gml_monitor_lock(sleeper);
    const char *changed = NULL;
    for (int quiet_polls = 0; !*watch->interrupted;) {
        const char *now = poll(watch);
        changed = now ? now : changed;
        quiet_polls = now || !changed ? 0 : quiet_polls + 1;
        if (quiet_polls >= POLLS_FOR_A_RETURN ||
            (quiet_polls && gml_os_path_kind(changed) == GML_PATH_FILE && gml_os_file_bytes(changed)))
            break;
        gml_monitor_wait_at_most(sleeper, POLL_NS);
    }
    gml_monitor_unlock(sleeper);
    gml_monitor_destroy(sleeper);
    if (changed && !*watch->interrupted)
        gml_log("\n---- %s changed ----", gml_path_name(changed));
    return !*watch->interrupted;
}

void gml_watch_free(gml_watch *watch) {
    for (size_t i = 0; i < watch->file_count; i++)
        free(watch->files[i].path);
    free(watch->files);
    gml_history_free(&watch->history);
}
