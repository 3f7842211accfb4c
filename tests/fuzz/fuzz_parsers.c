/* libFuzzer's entry to the parsers. GML_FUZZ names one of the targets at the end of this file:

       cmake --preset fuzz && cmake --build --preset fuzz && mkdir -p build/fuzz/manifest
       GML_FUZZ=manifest build/fuzz/fuzz_parsers -max_total_time=120 build/fuzz/manifest examples */
#include "base/file.h"
#include "base/os.h"
#include "build_info.h"
#include "cli/options.h"
#include "manifest/custom/custom.h"
#include "manifest/expression.h"
#include "manifest/unused_names.h"
#include "shader/sources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SCHEMA GML_SOURCE_DIR "/config/manifest.schema.json"
#define SAXPY GML_SOURCE_DIR "/examples/saxpy"

typedef struct input {
    gml_arena arena;
    char *text; /* with a zero after it */
    size_t size;
    gml_error error;
} input;

static void require(bool holds) {
    if (!holds)
        abort();
}

static const char *as_file(input *in, const char *ending) {
    const char *path = gml_arena_format(&in->arena, GML_FUZZ_DIR "/input-%u%s", gml_os_process_id(), ending);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(in->text, 1, in->size, file) == in->size && fclose(file) == 0);
    return path;
}

static bool expression(input *in) {
    gml_param axes[] = {{"n", {.number = 10}}, {"mode", {.text = "fast"}}};
    double value = 0;
    bool ok = gml_evaluate(in->text, &(gml_point){.axes = {axes, GML_COUNT(axes)}}, &value, &in->error);
    require(!ok || isfinite(value));
    return ok;
}

static bool size(input *in) {
    uint64_t bytes = 0;
    bool ok = gml_parse_size(in->text, &bytes, &in->error);
    require(!ok || (bytes >= 1 && bytes <= 1024 * GML_GIB));
    return ok;
}

/* One shader stands for whichever a manifest names. */
static const gml_shader *any_shader(void *context, const gml_point *point, const gml_dispatch_desc *dispatch,
                                    gml_error *error) {
    static gml_arena arena;
    static gml_shader shader;
    static const gml_foreign_shader foreign = {.vulkan_minor = 1};
    const gml_shader_desc desc = {SAXPY, "saxpy.comp", {0}, "#define WORKGROUP 64\n", "", &foreign};
    (void)context, (void)point, (void)dispatch;
    require(shader.words || gml_shader_compile(&arena, &desc, &shader, error));
    return &shader;
}

static bool plan_and_describe(input *in, const char *path, const gml_request *request) {
    static const gml_device device = {.max_buffer_bytes = GML_GIB, .has_queue = {true}};
    gml_manifest manifest;
    gml_plan plan = {0};
    bool ok = gml_manifest_load(&manifest, path, SCHEMA, &in->error) &&
              gml_plan_build(&plan, &manifest, request, (gml_plan_limits){GML_GIB}, &in->error);
    for (size_t i = 0; ok && i < GML_MIN(plan.case_count, 4); i++) {
        gml_case *c = gml_case_create(&plan.cases[i].point, &device, (gml_compiler){any_shader});
        if (c->point->custom)
            gml_describe_custom(c);
        require(gml_os_is_utf8(c->problem.text));
        gml_case_destroy(c);
    }
    if (ok && plan.experiment_count && plan.case_count < 20)
        gml_unused_names(&in->arena,
                         &(gml_unused_names_desc){&manifest, &plan, plan.experiments, &device, {any_shader}});
    if (ok)
        require(gml_plan_input_files(&in->arena, &plan, &manifest, &device, false).count >= 1);
    gml_arena_free(&plan.arena);
    gml_manifest_free(&manifest);
    return ok;
}

static bool manifest(input *in) {
    const gml_request everything = {.experiments = {(const char *[]){"all"}, 1}};
    return plan_and_describe(in, as_file(in, ".json"), &everything);
}

/* An argument a line. */
static bool options(input *in) {
    char *arguments[32] = {"program", "--experiment=all"};
    int count = 2;
    for (char *line = strtok(in->text, "\n"); line && count < (int)GML_COUNT(arguments); line = strtok(NULL, "\n"))
        arguments[count++] = line;
    gml_options parsed;
    bool ok = gml_options_parse(&parsed, count, arguments, &in->error) &&
              plan_and_describe(in, SAXPY "/manifest.json", &parsed.request);
    gml_arena_free(&parsed.arena);
    return ok;
}

static bool includes(input *in) {
    const gml_shader_desc desc = {"", as_file(in, ".comp"),    {GML_SOURCE_DIR "/shaders/include"}, "",
                                  "", &(gml_foreign_shader){0}};
    gml_sources sources = {&in->arena, .desc = &desc, .shader = &(gml_shader){0}};
    bool ok = gml_sources_read(&sources, &in->error);
    gml_arena_free(&sources.scratch);
    return ok;
}

static bool npy(input *in) {
    uint64_t count = 0;
    uint64_t offset = 0;
    bool ok = gml_check_array_file(as_file(in, ".npy"), &(gml_field_layout){.type = GML_U8, .components = 1}, &count,
                                   &offset, &in->error);
    require(!ok || offset + count == in->size);
    return ok;
}

static bool spirv(input *in) {
    const gml_foreign_shader foreign = {.constants = &(gml_constant){0, 3}, .constant_count = in->size / 4 % 2};
    gml_shader shader;
    return gml_shader_compile(&in->arena, &(gml_shader_desc){"", as_file(in, ".spv"), .foreign = &foreign}, &shader,
                              &in->error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    static const struct {
        const char *name;
        bool (*parse)(input *);
    } targets[] = {{"expression", expression}, {"size", size}, {"manifest", manifest}, {"options", options},
                   {"includes", includes},     {"npy", npy},   {"spirv", spirv}};
    const char *wanted = getenv("GML_FUZZ");
    size_t index = 0;
    while (wanted && index < GML_COUNT(targets) && strcmp(targets[index].name, wanted) != 0)
        index++;
    require(wanted && index < GML_COUNT(targets));
    input in = {.size = bytes};
    in.text = memcpy(gml_arena_allocate(&in.arena, bytes + 1, 1), data, bytes);
    require(targets[index].parse(&in) || (in.error.text[0] && gml_os_is_utf8(in.error.text)));
    gml_arena_free(&in.arena);
    return 0;
}
