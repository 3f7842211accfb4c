#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* only read: a compiler from an SDK finds its libraries through it */

bool gml_process_run(const char *const *arguments, const char *log, int *status, gml_error *error) {
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t apart; /* in a group of its own, so that Ctrl-C does not look like its failure */
    posix_spawnattr_init(&apart);
    posix_spawnattr_setflags(&apart, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    int failure = posix_spawn(&child, arguments[0], &streams, &apart, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&apart);
    posix_spawn_file_actions_destroy(&streams);
    int ending = 0;
    while (!failure && waitpid(child, &ending, 0) < 0)
        failure = errno == EINTR ? 0 : errno;
    if (failure)
        return GML_FAIL(error, "%s", strerror(failure));
    *status = WEXITSTATUS(ending);
    return WIFEXITED(ending) || GML_FAIL(error, "it was ended by signal %d", WTERMSIG(ending));
}

const char *gml_temporary_folder_make(gml_arena *arena, gml_error *error) {
    const char *parent = getenv("TMPDIR");
    const char *path = mkdtemp(gml_arena_format(arena, "%s/gml-XXXXXX", parent && *parent ? parent : "/tmp"));
    if (!path)
        gml_error_set(error, false, "cannot make a temporary folder: %s", strerror(errno));
    return path;
}

void gml_temporary_folder_remove(const char *path) { rmdir(path); }
