#include "base/process.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* A program splits its command line itself. Backslashes are plain to it, except just before a quote. */
static void append_quoted(gml_text *line, const char *argument) {
    gml_text_append(line, "%s\"", line->length ? " " : "");
    for (const char *at = argument; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];
        bool escaped = *at == '"' || (*at == '\\' && (after_backslashes == '"' || !after_backslashes));
        gml_text_append(line, "%s%c", escaped ? "\\" : "", *at);
    }
    gml_text_append(line, "\"");
}

bool gml_process_run(const char *const *arguments, const char *log, int *status, gml_error *error) {
    gml_text line = {0};
    for (const char *const *argument = arguments; *argument; argument++)
        append_quoted(&line, *argument);
    /* Another thread's child may inherit it too, which must not keep the file from being read and removed. */
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE output = CreateFileA(log, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &inherited,
                                CREATE_ALWAYS, 0, NULL);
    STARTUPINFOA start = {sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = output, .hStdError = output};
    PROCESS_INFORMATION child;
    bool ok =
        (output != INVALID_HANDLE_VALUE && CreateProcessA(arguments[0], line.data, NULL, NULL, TRUE,
                                                          CREATE_NEW_PROCESS_GROUP, NULL, NULL, &start, &child)) ||
        GML_FAIL(error, "Windows error %lu", GetLastError());
    if (ok) {
        DWORD code = 1;
        WaitForSingleObject(child.hProcess, INFINITE);
        GetExitCodeProcess(child.hProcess, &code);
        *status = (int)code;
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    CloseHandle(output);
    free(line.data);
    return ok;
}

const char *gml_temporary_folder_make(gml_arena *arena, gml_error *error) {
    char parent[MAX_PATH + 1] = "";
    GetTempPathA(sizeof parent, parent);
    for (unsigned attempt = 0;; attempt++) {
        const char *path = gml_arena_format(arena, "%sgml-%lu-%u", parent, GetCurrentThreadId(), attempt);
        if (CreateDirectoryA(path, NULL))
            return path;
        if (GetLastError() != ERROR_ALREADY_EXISTS) {
            gml_error_set(error, false, "cannot make a temporary folder: Windows error %lu", GetLastError());
            return NULL;
        }
    }
}

void gml_temporary_folder_remove(const char *path) { RemoveDirectoryA(path); }
