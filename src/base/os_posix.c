#define _GNU_SOURCE // NOLINT(*-reserved-identifier,cert-dcl*): for sched_setaffinity
#include "base/os.h"

#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <sys/sysctl.h>
#endif

bool gml_os_is_utf8(const char *text) {
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    size_t left = strlen(text);
    char discarded[4096];
    while (iconv(converter, (char **)&text, &left, &(char *){discarded}, &(size_t){sizeof discarded}) == (size_t)-1 &&
           errno == E2BIG) {
    }
    iconv_close(converter);
    return left == 0;
}

static double to_ns(struct timespec time) { return (double)time.tv_sec * 1e9 + (double)time.tv_nsec; }

double gml_os_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return to_ns(now);
}

double gml_os_clock_step_ns(void) {
    struct timespec step;
    clock_getres(CLOCK_MONOTONIC, &step);
    return to_ns(step);
}

gml_label gml_os_name(void) {
    struct utsname system;
    uname(&system);
    /* A release's suffix can name the machine that built the kernel. */
    return gml_label_format("%s %.*s %s", system.sysname, (int)strspn(system.release, "0123456789."), system.release,
                            system.machine);
}

gml_label gml_os_cpu_name(void) {
    gml_label name = {"unknown"};
#ifdef __APPLE__
    size_t bytes = sizeof name.text;
    sysctlbyname("machdep.cpu.brand_string", name.text, &bytes, NULL, 0);
#else
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return name;
    char line[256];
    while (fgets(line, sizeof line, file) && sscanf(line, "model name : %95[^\n]", name.text) != 1) {
    }
    fclose(file);
#endif
    return name;
}

unsigned gml_os_cpu_threads(void) { return (unsigned)sysconf(_SC_NPROCESSORS_ONLN); }

void gml_os_move_to_core(unsigned nth) {
#ifdef __linux__
    cpu_set_t allowed;
    cpu_set_t one;
    CPU_ZERO(&one);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    nth %= (unsigned)CPU_COUNT(&allowed);
    for (size_t core = 0; !CPU_COUNT(&one); core++)
        if (CPU_ISSET(core, &allowed) && nth-- == 0)
            CPU_SET(core, &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(0, sizeof allowed, &allowed);
#else
    (void)nth;
#endif
}

void *gml_os_allocate_large(size_t bytes) {
    const size_t huge_page = 2 * GML_MIB;
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= huge_page ? huge_page : 64, bytes ? bytes : 1) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    /* Faulting in 4 KiB pages takes longer than computing a reference. */
    if (bytes >= huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

gml_path_kind gml_os_path_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return GML_PATH_MISSING;
    if (S_ISDIR(status.st_mode))
        return GML_PATH_FOLDER;
    return S_ISREG(status.st_mode) ? GML_PATH_FILE : GML_PATH_STREAM;
}

const char *gml_os_real_path(gml_arena *arena, const char *path) {
    char resolved[PATH_MAX];
    while (!realpath(path, resolved)) {
        /* A link to a file that is still to be made. A circle of links gives ELOOP. */
        const ssize_t length = errno == ENOENT ? readlink(path, resolved, sizeof resolved) : -1;
        if (length <= 0)
            return gml_arena_format(arena, "%s", path);
        const char *slash = resolved[0] == '/' ? NULL : strrchr(path, '/');
        path = gml_arena_format(arena, "%.*s%.*s", slash ? (int)(slash + 1 - path) : 0, path, (int)length, resolved);
    }
    return gml_arena_format(arena, "%s", resolved);
}

bool gml_os_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *gml_os_executable_path(gml_arena *arena) {
    char path[PATH_MAX] = "/proc/self/exe";
#ifdef __APPLE__
    uint32_t bytes = sizeof path;
    _NSGetExecutablePath(path, &bytes);
#endif
    return gml_os_real_path(arena, path);
}

bool gml_os_make_folder(const char *path) { return mkdir(path, 0777) == 0; }

uint64_t gml_os_file_bytes(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

uint64_t gml_os_file_version(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
#ifdef __APPLE__
    const struct timespec times[] = {status.st_mtimespec, status.st_ctimespec};
#else
    const struct timespec times[] = {status.st_mtim, status.st_ctim};
#endif
    return GML_HASH(GML_HASH(GML_HASH(GML_HASH_START, times), status.st_size), status.st_ino);
}

void *gml_os_map_for_writing(const char *path, uint64_t bytes) {
    int file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0)
        return NULL;
    void *mapped =
        ftruncate(file, (off_t)bytes) ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void gml_os_unmap(void *mapped, uint64_t bytes) { munmap(mapped, bytes); }

bool gml_os_seek(FILE *file, uint64_t offset) { return fseeko(file, (off_t)offset, SEEK_SET) == 0; }

bool gml_os_sync_file(FILE *file) { return fflush(file) == 0 && fsync(fileno(file)) == 0; }

bool gml_os_replace_file(const char *from, const char *to) { return rename(from, to) == 0; }

unsigned gml_os_process_id(void) { return (unsigned)getpid(); }

bool gml_os_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

struct gml_os_presence {
    int file;
};

/* A shared lock on an empty file, which the system drops however the process ends. */
gml_os_presence *gml_os_announce_presence(const char *name) {
    gml_arena arena = {0};
    const char *folder = getenv("TMPDIR");
    const char *path = gml_arena_format(&arena, "%s/%s.lock", folder ? folder : "/tmp", name);
    int file = open(path, O_RDONLY | O_CREAT | O_EXCL, 0644);
    if (file < 0) /* apart, since another user's file refuses O_CREAT */
        file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    gml_arena_free(&arena);
    if (file < 0)
        return NULL;
    fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK});
    gml_os_presence *presence = gml_allocate(1, sizeof *presence);
    presence->file = file;
    return presence;
}

bool gml_os_another_is_present(gml_os_presence *presence) {
    struct flock conflict = {.l_type = F_WRLCK};
    return presence && fcntl(presence->file, F_GETLK, &conflict) == 0 && conflict.l_type != F_UNLCK;
}

void gml_os_end_presence(gml_os_presence *presence) {
    if (presence)
        close(presence->file);
    free(presence);
}

struct gml_thread {
    pthread_t handle;
    void (*run)(void *);
    void *context;
};

static void *enter_thread(void *argument) {
    gml_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

gml_thread *gml_thread_start(void (*run)(void *), void *context) {
    gml_thread *thread = gml_allocate(1, sizeof *thread);
    thread->run = run;
    thread->context = context;
    if (pthread_create(&thread->handle, NULL, enter_thread, thread) == 0)
        return thread;
    free(thread);
    return NULL;
}

void gml_thread_join(gml_thread *thread) {
    pthread_join(thread->handle, NULL);
    free(thread);
}

struct gml_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
};

gml_monitor *gml_monitor_create(void) {
    gml_monitor *monitor = gml_allocate(1, sizeof *monitor);
    pthread_mutex_init(&monitor->mutex, NULL);
    pthread_cond_init(&monitor->condition, NULL);
    return monitor;
}

void gml_monitor_destroy(gml_monitor *monitor) {
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void gml_monitor_lock(gml_monitor *monitor) { pthread_mutex_lock(&monitor->mutex); }
void gml_monitor_unlock(gml_monitor *monitor) { pthread_mutex_unlock(&monitor->mutex); }
void gml_monitor_wait(gml_monitor *monitor) { pthread_cond_wait(&monitor->condition, &monitor->mutex); }
void gml_monitor_wake_all(gml_monitor *monitor) { pthread_cond_broadcast(&monitor->condition); }

void gml_monitor_wait_at_most(gml_monitor *monitor, double ns) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    long long end_ns = end.tv_nsec + (long long)ns;
    end = (struct timespec){end.tv_sec + (time_t)(end_ns / 1000000000), (long)(end_ns % 1000000000)};
    pthread_cond_timedwait(&monitor->condition, &monitor->mutex, &end);
}
