#include "output/best_outputs.h"

#include "base/os.h"
#include "output/json.h"
#include "output/output.h"

#define ALIGNMENT 64

typedef struct writing {
    gml_runner *runner;
    const char *path;
    uint64_t end;
    gml_error *error;
} writing;

static cJSON *field_json(const gml_user_output *output, const gml_records *records, uint32_t field, uint64_t offset) {
    cJSON *object = cJSON_CreateObject();
    uint64_t shape[GML_MAX_OUTPUT_RANK];
    cJSON_AddStringToObject(object, "name", output->rules.names[field]);
    cJSON_AddStringToObject(object, "type", gml_type_name(output->layout.fields[field].type).text);
    cJSON *sides = cJSON_AddArrayToObject(object, "shape");
    for (size_t i = 0, rank = gml_output_shape(output, records, field, shape); i < rank; i++)
        cJSON_AddItemToArray(sides, cJSON_CreateNumber((double)shape[i]));
    gml_json_add_count(object, "offset", offset);
    return object;
}

static bool write_output(writing *job, const gml_user_output *output, const gml_records *records, cJSON *fields) {
    for (uint32_t field = 0; field < output->layout.field_count; field++) {
        const uint64_t offset = job->end;
        job->end =
            gml_round_up(offset + records->count * gml_field_bytes(&output->layout.fields[field]) + 1, ALIGNMENT);
        char *file = gml_os_map_for_writing(job->path, job->end);
        if (!file)
            return GML_FAIL(job->error, "cannot write the outputs, %s in all", gml_format_size(job->end).text);
        gml_records_unpack_into(records, field, file + offset);
        gml_os_unmap(file, job->end);
        cJSON_AddItemToArray(fields, field_json(output, records, field, offset));
    }
    return true;
}

static bool write_case(writing *job, gml_result *result, cJSON *index) {
    const gml_answer *answer = &result->verdict.answer;
    cJSON *entry = gml_identity_json(result, true);
    cJSON *fields = cJSON_AddArrayToObject(entry, "fields");
    cJSON_AddItemToArray(index, entry);
    bool ok = gml_runner_recall(job->runner, result, job->error);
    for (size_t i = 0; ok && i < answer->data.output_count; i++) {
        gml_records records;
        ok = (gml_answer_records(&job->runner->context->arrays, answer, i, &records) ||
              GML_FAIL(job->error, "the host cannot keep the outputs")) &&
             write_output(job, &answer->data.outputs[i], &records, fields);
    }
    return ok;
}

bool gml_write_best_outputs(gml_runner *runner, const gml_run *run, const char *path, cJSON *index, gml_error *error) {
    writing job = {runner, path, .error = error};
    bool ok = true;
    for (size_t e = 0; ok && e < run->experiment_count; e++) {
        const gml_run_experiment *experiment = run->experiments[e];
        for (size_t p = 0; ok && p < experiment->problem_count; p++)
            ok = !experiment->problems[p].leaders ||
                 write_case(&job, (gml_result *)experiment->problems[p].cases[0], index);
        for (size_t i = 0; ok && runner->desc.verify_only && i < experiment->count; i++)
            if (experiment->results[i]->status == GML_OK)
                return write_case(&job, experiment->results[i], index);
    }
    return ok;
}
