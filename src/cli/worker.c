#include "cli/worker.h"

#include "base/os.h"
#include "cli/process.h"
#include "manifest/json_file.h"
#include "output/best_outputs.h"

#include <stdlib.h>
#include <string.h>

/* A thread reads the requests, so that an interrupt or the input's end is seen during a command. */
typedef struct inbox {
    gml_monitor *monitor; /* of all but the last */
    cJSON *request;       /* from when it is read until it is answered */
    bool ended, is_garbled;
    volatile sig_atomic_t interrupted;
} inbox;

static bool read_line(gml_text *line) {
    char part[4096];
    while (fgets(part, sizeof part, stdin)) {
        gml_text_append(line, "%s", part);
        if (gml_ends_with(part, "\n"))
            return true;
    }
    return false;
}

static bool is_request(const cJSON *message, gml_error *error) {
    const cJSON *arguments = cJSON_GetObjectItem(message, "arguments");
    const cJSON *argument = NULL;
    bool ok = cJSON_IsArray(arguments) && cJSON_IsString(cJSON_GetObjectItem(message, "print_to"));
    cJSON_ArrayForEach(argument, arguments) ok &= (bool)cJSON_IsString(argument);
    return ok || GML_FAIL(error, "it needs 'arguments', a list of texts, and 'print_to', a file");
}

/* Takes over the message. */
static bool deliver(inbox *in, cJSON *message, gml_error *error) {
    bool interrupts = cJSON_IsTrue(cJSON_GetObjectItem(message, "interrupt"));
    bool ok = interrupts ||
              (is_request(message, error) && (!in->request || GML_FAIL(error, "the one before it has no reply yet")));
    in->interrupted = interrupts;
    if (ok && !interrupts)
        in->request = message;
    else
        cJSON_Delete(message);
    return ok;
}

/* Nobody is left to wait for the reply, or to clear up. */
static void abandon(const cJSON *request) {
    const cJSON *path = NULL;
    cJSON_ArrayForEach(path, cJSON_GetObjectItem(request, "temporary")) {
        if (cJSON_IsString(path))
            remove(path->valuestring);
    }
    _Exit(GML_EXIT_INTERRUPTED);
}

static void read_requests(void *context) {
    inbox *in = context;
    for (bool ended = false; !ended;) {
        gml_text line = {0};
        gml_error error;
        ended = !read_line(&line);
        cJSON *message = ended ? NULL : gml_json_parse(line.data, &error);
        free(line.data);
        gml_monitor_lock(in->monitor);
        in->is_garbled = !ended && !(message && deliver(in, message, &error));
        if (in->is_garbled)
            gml_log("error: a bad request: %s", error.text);
        in->ended = ended = ended || in->is_garbled;
        if (ended && in->request)
            abandon(in->request);
        gml_monitor_wake_all(in->monitor);
        gml_monitor_unlock(in->monitor);
    }
}

typedef struct answering {
    const cJSON *request;
    cJSON *reply;
} answering;

static bool add_run(void *context, gml_runner *runner, const gml_run *run, const gml_run_header *header,
                    gml_error *error) {
    const answering *job = context;
    gml_json_cache cache = {0};
    char *json = gml_run_to_json(run, header, &cache);
    gml_json_cache_free(&cache);
    if (!json)
        return GML_FAIL(error, "out of host memory");
    cJSON_Minify(json);
    cJSON_AddRawToObject(job->reply, "run", json);
    free(json);
    const char *path = cJSON_GetStringValue(cJSON_GetObjectItem(job->request, "outputs"));
    if (!path || !gml_runner_can_go_on(runner) ||
        gml_write_best_outputs(runner, run, path, cJSON_AddArrayToObject(job->reply, "outputs"), error))
        return true;
    cJSON_DeleteItemFromObject(job->reply, "outputs");
    return false;
}

static gml_exit run_request(gml_resident *resident, inbox *in, answering *job) {
    const char *print_to = cJSON_GetStringValue(cJSON_GetObjectItem(job->request, "print_to"));
    if (!gml_print_to(print_to)) {
        gml_log("error: cannot write '%s'", print_to);
        return GML_EXIT_FAILED;
    }
    const cJSON *arguments = cJSON_GetObjectItem(job->request, "arguments");
    const cJSON *argument = NULL;
    gml_command command = {
        1, gml_allocate((size_t)cJSON_GetArraySize(arguments) + 2, sizeof(char *)), &in->interrupted, {add_run, job}};
    cJSON_ArrayForEach(argument, arguments) command.argv[command.argc++] = argument->valuestring;
    gml_exit status = gml_run_command(resident, &command);
    free((void *)command.argv);
    gml_print_to(NULL); /* Windows cannot remove a file that is open */
    return status;
}

static char *answer(gml_resident *resident, inbox *in, const cJSON *request) {
    answering job = {request, cJSON_CreateObject()};
    const cJSON *id = cJSON_GetObjectItem(request, "id");
    cJSON_AddItemToObject(job.reply, "reply", id ? cJSON_Duplicate(id, true) : cJSON_CreateNull());
    gml_exit status = run_request(resident, in, &job);
    cJSON_AddNumberToObject(job.reply, "status", status);
    char *text = cJSON_PrintUnformatted(job.reply);
    cJSON_Delete(job.reply);
    return text;
}

gml_exit gml_serve(gml_resident *resident) {
    static inbox in; /* Vulkan keeps a pointer into it */
    in.monitor = gml_monitor_create();
    FILE *replies = gml_take_standard_output();
    gml_thread *reader = replies ? gml_thread_start(read_requests, &in) : NULL;
    if (!reader) {
        gml_log("error: cannot start the worker");
        return GML_EXIT_FAILED;
    }
    gml_monitor_lock(in.monitor);
    while (!in.ended) {
        if (!in.request) {
            gml_monitor_wait(in.monitor);
            continue;
        }
        gml_monitor_unlock(in.monitor);
        char *reply = answer(resident, &in, in.request);
        gml_monitor_lock(in.monitor);
        if (!reply)
            abandon(in.request);
        cJSON_Delete(in.request);
        in.request = NULL;
        fprintf(replies, "%s\n", reply);
        fflush(replies);
        free(reply);
    }
    gml_monitor_unlock(in.monitor);
    gml_thread_join(reader);
    gml_monitor_destroy(in.monitor);
    fclose(replies);
    return in.is_garbled ? GML_EXIT_BAD_INPUT : GML_EXIT_DONE;
}
