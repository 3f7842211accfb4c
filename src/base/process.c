#include "base/process.h"

#include "base/file.h"
#include "base/os.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define SEPARATOR ";"
#define EXTENSION ".exe"
#else
#define SEPARATOR ":"
#define EXTENSION ""
#endif

const char *gml_process_find(gml_arena *arena, const char *name, const char *last_folder) {
    const char *listed = getenv("PATH");
    const char *folder = gml_arena_format(arena, "%s" SEPARATOR "%s", listed ? listed : "", last_folder);
    while (*(folder += strspn(folder, SEPARATOR))) {
        size_t length = strcspn(folder, SEPARATOR);
        const char *path = gml_arena_format(arena, "%.*s/%s" EXTENSION, (int)length, folder, name);
        if (gml_os_path_kind(path) == GML_PATH_FILE)
            return path;
        folder += length;
    }
    return NULL;
}
