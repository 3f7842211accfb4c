#include "base/os.h"

#include "base/numbers.h"

#include <direct.h>
#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

bool gml_os_is_utf8(const char *text) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0) > 0;
}

double gml_os_clock_step_ns(void) {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    return 1e9 / (double)frequency.QuadPart;
}

double gml_os_now_ns(void) {
    LARGE_INTEGER ticks;
    QueryPerformanceCounter(&ticks);
    return (double)ticks.QuadPart * gml_os_clock_step_ns();
}

gml_label gml_os_name(void) { return (gml_label){"Windows"}; }

gml_label gml_os_cpu_name(void) {
    gml_label name = {"unknown"};
    DWORD bytes = sizeof name.text;
    RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", "ProcessorNameString",
                 RRF_RT_REG_SZ, NULL, name.text, &bytes);
    return name;
}

unsigned gml_os_cpu_threads(void) { return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

void gml_os_move_to_core(unsigned nth) { SetThreadIdealProcessor(GetCurrentThread(), nth % gml_os_cpu_threads()); }

void *gml_os_allocate_large(size_t bytes) { return malloc(bytes ? bytes : 1); }

gml_path_kind gml_os_path_kind(const char *path) {
    if (gml_same_letters(path, "NUL"))
        return GML_PATH_STREAM;
    DWORD attributes = GetFileAttributesA(path);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return GML_PATH_MISSING;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? GML_PATH_FOLDER : GML_PATH_FILE;
}

const char *gml_os_real_path(gml_arena *arena, const char *path) {
    char resolved[4096];
    return gml_arena_format(arena, "%s", _fullpath(resolved, path, sizeof resolved) ? resolved : path);
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *facts) {
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file = CreateFileA(path, 0, sharing, NULL, OPEN_EXISTING, 0, NULL);
    bool ok = file != INVALID_HANDLE_VALUE && GetFileInformationByHandle(file, facts);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    return ok;
}

bool gml_os_same_file(const char *a, const char *b) {
    BY_HANDLE_FILE_INFORMATION first;
    BY_HANDLE_FILE_INFORMATION second;
    return identify(a, &first) && identify(b, &second) && first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh && first.nFileIndexLow == second.nFileIndexLow;
}

const char *gml_os_executable_path(gml_arena *arena) {
    char path[4096] = "";
    GetModuleFileNameA(NULL, path, sizeof path);
    return gml_os_real_path(arena, path);
}

bool gml_os_make_folder(const char *path) { return _mkdir(path) == 0; }

uint64_t gml_os_file_bytes(const char *path) {
    WIN32_FILE_ATTRIBUTE_DATA facts;
    return GetFileAttributesExA(path, GetFileExInfoStandard, &facts)
               ? (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow
               : 0;
}

uint64_t gml_os_file_version(const char *path) {
    WIN32_FILE_ATTRIBUTE_DATA facts;
    if (!GetFileAttributesExA(path, GetFileExInfoStandard, &facts))
        return 0;
    facts.ftLastAccessTime = facts.ftLastWriteTime;
    return GML_HASH(GML_HASH_START, facts);
}

void *gml_os_map_for_writing(const char *path, uint64_t bytes) {
    HANDLE file = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_ALWAYS,
                              FILE_ATTRIBUTE_TEMPORARY, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READWRITE, (DWORD)(bytes >> 32), (DWORD)bytes, NULL);
    void *mapped = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(file);
    return mapped;
}

void gml_os_unmap(void *mapped, uint64_t bytes) {
    (void)bytes;
    UnmapViewOfFile(mapped);
}

bool gml_os_seek(FILE *file, uint64_t offset) { return _fseeki64(file, (long long)offset, SEEK_SET) == 0; }

bool gml_os_sync_file(FILE *file) { return fflush(file) == 0 && _commit(_fileno(file)) == 0; }

bool gml_os_replace_file(const char *from, const char *to) {
    /* A virus scanner or an indexer holds a new file open for a moment. */
    for (int attempt = 0; attempt < 20; attempt++) {
        if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
            return true;
        Sleep(25);
    }
    errno = EACCES;
    return false;
}

unsigned gml_os_process_id(void) { return GetCurrentProcessId(); }

bool gml_os_is_terminal(FILE *stream) {
    DWORD mode = 0; /* _isatty would count NUL too */
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

struct gml_os_presence {
    gml_label name;
    HANDLE event;
};

/* A named event exists while any process holds it, so holding it anew tells whether another does. */
bool gml_os_another_is_present(gml_os_presence *presence) {
    if (!presence)
        return false;
    if (presence->event)
        CloseHandle(presence->event);
    presence->event = CreateEventA(NULL, TRUE, FALSE, presence->name.text);
    return presence->event && GetLastError() == ERROR_ALREADY_EXISTS;
}

gml_os_presence *gml_os_announce_presence(const char *name) {
    gml_os_presence *presence = gml_allocate(1, sizeof *presence);
    presence->name = gml_label_format("%s", name);
    gml_os_another_is_present(presence);
    return presence;
}

void gml_os_end_presence(gml_os_presence *presence) {
    if (presence && presence->event)
        CloseHandle(presence->event);
    free(presence);
}

struct gml_thread {
    HANDLE handle;
    void (*run)(void *);
    void *context;
};

static DWORD WINAPI enter_thread(void *argument) {
    gml_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

gml_thread *gml_thread_start(void (*run)(void *), void *context) {
    gml_thread *thread = gml_allocate(1, sizeof *thread);
    *thread = (gml_thread){.run = run, .context = context};
    thread->handle = CreateThread(NULL, 0, enter_thread, thread, 0, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void gml_thread_join(gml_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

/* Both members are ready for use when zeroed. */
struct gml_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
};

gml_monitor *gml_monitor_create(void) { return gml_allocate(1, sizeof(gml_monitor)); }
void gml_monitor_destroy(gml_monitor *monitor) { free(monitor); }
void gml_monitor_lock(gml_monitor *monitor) { AcquireSRWLockExclusive(&monitor->lock); }
void gml_monitor_unlock(gml_monitor *monitor) { ReleaseSRWLockExclusive(&monitor->lock); }
void gml_monitor_wake_all(gml_monitor *monitor) { WakeAllConditionVariable(&monitor->condition); }

void gml_monitor_wait(gml_monitor *monitor) {
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0);
}

void gml_monitor_wait_at_most(gml_monitor *monitor, double ns) {
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, (DWORD)(ns / 1e6) + 1, 0);
}
