#include "cli/options.h"

#include "base/numbers.h"
#include "base/os.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_SAMPLES 1000000
#define MAX_SECONDS 1000000
#define MAX_SHARES 10000

typedef enum option_kind {
    SWITCH,
    TEXT,
    CHOICE,
    WORDS,
    AXIS,
    SIZE,
    NUMBER,
    SECONDS,
    SHARE,
    PERCENT,
    SETTING
} option_kind;

typedef struct option {
    const char *name, *operand;
    option_kind kind;
    size_t offset;
    const char *help;
    uint32_t min, max;
} option;

#define AT(field) offsetof(gml_options, field)

static const option known[] = {
    {"--experiment", "X", WORDS, AT(request.experiments),
     .help = "06_aos_vs_soa, 06, 6, aos_vs_soa, a glob, a track or all; repeat it or use commas"},
    {"--variant", "NAME", WORDS, AT(request.variants), .help = "run only these variants, and the baseline"},
    {"--axis", "NAME=V1,V2", AXIS, .help = "replace an axis's values"},
    {"--size", "SIZE", SIZE, AT(request.size_bytes),
     .help = "the largest buffer, such as 256M or 1.5G; a size sweep ends there"},
    {"--iterations", "N", NUMBER, AT(iterations), "record exactly N samples a case", 1, MAX_SAMPLES},
    {"--warmup", "N", NUMBER, AT(warmup), "run at least N times before recording", 0, MAX_SAMPLES},
    {"--quick", "", SWITCH, AT(request.quick), .help = "every variant at its quick values, one sample"},
    {"--full", "", SWITCH, AT(request.full), .help = "add the slow points"},
    {"--cache", "cold|warm", CHOICE, AT(request.cache), .help = "whether the cache is evicted before each sample"},
    {"--seed", "N", NUMBER, AT(request.seed), "seed of the input data and of a search (default 1)", 0, UINT32_MAX},
    {"--device", "INDEX|NAME", TEXT, AT(device), .help = "default: discrete, then integrated, virtual, CPU"},
    {"--queue", "compute|graphics", CHOICE, AT(queue), .help = "default: compute, where the device has such a queue"},
    {"--clock-guard", "on|off", CHOICE, AT(clock_guard), .help = "hold and watch the clock (default: on for a GPU)"},
    {"--submission-limit", "MS", NUMBER, AT(submission_limit_ms),
     "skip a case that would keep the GPU busy longer at a stretch (default 1000); 0 for no limit", 0, 100000},
    {"--manifest", "FILE", TEXT, AT(manifest), .help = "use this manifest, not the built-in one"},
    {"--output", "FILE", TEXT, AT(output), .help = "write the run as JSON; - prints the JSON instead of the table"},
    {"--save-outputs", "DIR", TEXT, AT(save_dir), .help = "write a custom experiment's outputs as .npy files"},
    {"--budget", "SECONDS", SECONDS, AT(budget_s),
     .help = "with 'tune': search this long, instead of trying everything"},
    {"--best-json", "FILE", TEXT, AT(best_json), .help = "with 'tune': write the best values as JSON"},
    {"--best-header", "FILE", TEXT, AT(best_header), .help = "with 'tune': write the best values as #define lines"},
    {"--share", "I/N", SHARE, AT(share), .help = "with 'tune': try only the Ith of N shares of the configurations"},
    {"--configurations", "FILE", TEXT, AT(configurations),
     .help = "with 'tune': measure only these, such as an earlier run's best"},
    {"--against", "FILE", TEXT, AT(against),
     .help = "compare with this older manifest; exit 1 if a case is slower or wrong"},
    {"--threshold", "PERCENT", PERCENT, AT(gate.threshold),
     .help = "with --against: the change that counts (default 3)"},
    {"--format", "text|markdown", CHOICE, AT(format), .help = "with --against: how the comparison is printed"},
    {"--accept-vanished", "", SWITCH, AT(gate.accept_vanished),
     .help = "with --against: pass though old cases are gone"},
    {"--accept-changed-outputs", "", SWITCH, AT(gate.accept_changed_outputs),
     .help = "with --against: pass though the old outputs cannot check the new"},
    {"--watch", "", SWITCH, AT(watch), .help = "measure again whenever a shader, its data or the manifest changes"},
    {"--explain", "", SWITCH, AT(explain), .help = "say which lines waste memory traffic, and what limits each case"},
    {"--explain-for", "GPU", TEXT, AT(explain_for),
     .help = "explain for nvidia, amd, amd32 or intel (default: this GPU, else nvidia)"},
    {"--allow-stray-reads", "", SWITCH, AT(allow_stray_reads),
     .help = "pass reads out of bounds, and time with robust buffer access"},
    {"--validation", "", SWITCH, AT(validation), .help = "run under the Khronos validation layers"},
    {"--verify-only", "", SWITCH, AT(verify_only), .help = "check each case, and time nothing"},
    {"--compile-only", "", SWITCH, AT(compile_only),
     .help = "build each pipeline, run nothing, and show its registers, spills and occupancy"},
    {"--save-spirv", "DIR", TEXT, AT(spirv_dir), .help = "with --compile-only: write each pipeline's SPIR-V"},
    {"--profile", "", SWITCH, AT(profile), .help = "run each case once under a debug label, for a profiler; no times"},
    {"--verbose-progress", "", SWITCH, AT(verbose), .help = "log each case's steps"},
    {"--progress-json", "", SWITCH, AT(progress_json),
     .help = "log a line of JSON as each case or round begins, for programs"},
    {"--worker", "", SWITCH, AT(worker), .help = "run the command lines on standard input, for the Python API"},
    {"--list", "", SWITCH, AT(list), .help = "list the experiments"},
    {"--list-inputs", "", SWITCH, AT(list_inputs), .help = "list the files that the run would read, as JSON"},
    {"--device-info", "", SWITCH, AT(device_info), .help = "describe every Vulkan device"},
    {"--version", "", SWITCH, AT(version), .help = "print the version"},
    {"--help", "", SWITCH, AT(help), .help = "print this"},
    {"--threads", "X[,Y[,Z]]", SETTING, .help = "how many to run, such as 16M; buffers get an element for each"},
    {"--groups", "X[,Y[,Z]]", SETTING, .help = "the same in workgroups"},
    {"--workgroup", "X[,Y[,Z]]", SETTING, .help = "its size, where the shader leaves that open"},
    {"--push", "NAME=V", SETTING, .help = "a push constant; a vector is V1,V2,..."},
    {"--uniform", "NAME=V", SETTING, .help = "a member of a uniform block"},
    {"--define", "NAME=V", SETTING, .help = "a macro"},
    {"--constant", "NAME=V", SETTING, .help = "a specialisation constant, by name or id"},
    {"--tune", "NAME=V1,V2", SETTING, .help = "find the fastest of these values; also with --manifest"},
    {"--include", "DIR", SETTING, .help = "look for includes there too"},
    {"--count", "[BUFFER=]N", SETTING, .help = "the elements of one buffer, or of all"},
    {"--init", "BUFFER=V", SETTING, .help = "a file, LOW..HIGH, values, random, zero, index or permutation"},
    {"--expect", "BUFFER=FILE", SETTING, .help = "the right output, as .npy or raw bytes"},
    {"--set", "[BUFFER.]KEY=V", SETTING, .help = "any other key of a manifest, as in z.partial=true or entry=blur"},
    {"--write-manifest", "FILE", TEXT, AT(write_manifest), .help = "also save the equivalent manifest, to edit"},
};

void gml_options_print_help(void) {
    printf("Measures what memory layout and access cost on a Vulkan device.\n\n"
           "usage: gpu_memory_layout_experiments --experiment X [options]\n"
           "       gpu_memory_layout_experiments SHADER --threads N [options]\n\n");
    for (size_t i = 0; i < GML_COUNT(known); i++) {
        if (known[i].kind == SETTING && known[i - 1].kind != SETTING)
            printf("\nwith a SHADER in GLSL, Slang, HLSL or SPIR-V:\n");
        printf("  %-27s%s\n", gml_label_format("%s %s", known[i].name, known[i].operand).text, known[i].help);
    }
    printf("\nexit status: 0 done; 1 a case failed or got worse, none ran or the output could not be written;\n"
           "             2 bad usage or input; 3 no usable device; 130 interrupted\n");
}

static bool split(gml_arena *arena, const char *list, char separator, gml_texts *words, gml_error *error) {
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        int length = (int)strcspn(at, (char[]){separator, 0});
        const char *word = at;
        at += length;
        while (length && word[length - 1] == ' ')
            length--;
        if (!length)
            return GML_FAIL(error, "'%s' has an empty value", list);
        *GML_APPEND(arena, words->items, words->count) = gml_arena_format(arena, "%.*s", length, word);
        if (!*at)
            return true;
    }
}

static bool add_axis(gml_options *options, const char *value, gml_error *error) {
    const char *equals = strchr(value, '=');
    if (!equals || equals == value)
        return GML_FAIL(error, "'%s' is not NAME=V1,V2", value);
    gml_request *request = &options->request;
    const char *name = gml_arena_format(&options->arena, "%.*s", (int)(equals - value), value);
    size_t index = 0;
    while (index < request->axis_count && strcmp(request->axes[index].name, name) != 0)
        index++;
    if (index == request->axis_count)
        GML_APPEND(&options->arena, request->axes, request->axis_count)->name = name;
    return split(&options->arena, equals + 1, ',', &request->axes[index].values, error);
}

static bool choose(gml_options *options, const option *which, const char *value, const char **field, gml_error *error) {
    gml_texts choices = {0};
    split(&options->arena, which->operand, '|', &choices, error);
    for (size_t i = 0; i < choices.count; i++)
        if (gml_same_letters(choices.items[i], value)) {
            *field = choices.items[i];
            return true;
        }
    return GML_FAIL(error, "'%s' is not one of %s", value, which->operand);
}

static bool parse_share(gml_options *options, const char *value, gml_share *share, gml_error *error) {
    gml_texts parts = {0};
    double index = 0;
    double count = 0;
    if (!split(&options->arena, value, '/', &parts, error) || parts.count != 2 ||
        !gml_parse_number(parts.items[0], &index) || !gml_parse_number(parts.items[1], &count) ||
        index != floor(index) || count != floor(count) || index < 1 || index > count || count > MAX_SHARES)
        return GML_FAIL(error, "'%s' is not I/N, with I from 1 to N and N up to %d", value, MAX_SHARES);
    *share = (gml_share){(uint32_t)index - 1, (uint32_t)count};
    return true;
}

static bool set_option(gml_options *options, const option *which, const char *value, gml_error *error) {
    void *field = (char *)options + which->offset;
    double number = 0;
    switch (which->kind) {
    case SWITCH: *(bool *)field = true; return !value || GML_FAIL(error, "it takes no value");
    case TEXT: *(const char **)field = value; return *value || GML_FAIL(error, "the value is empty");
    case CHOICE: return choose(options, which, value, field, error);
    case WORDS: return split(&options->arena, value, ',', field, error);
    case SETTING:
        *GML_APPEND(&options->arena, options->settings, options->setting_count) =
            (gml_setting_option){which->name, value};
        return *value || GML_FAIL(error, "the value is empty");
    case AXIS: return add_axis(options, value, error);
    case SIZE: return gml_parse_size(value, field, error);
    case SECONDS:
        return (gml_parse_number(value, field) && *(double *)field > 0 && *(double *)field <= MAX_SECONDS) ||
               GML_FAIL(error, "'%s' is not a number of seconds above 0, up to %d", value, MAX_SECONDS);
    case SHARE: return parse_share(options, value, field, error);
    case PERCENT:
        value = gml_arena_format(&options->arena, "%.*s", (int)(strlen(value) - gml_ends_with(value, "%")), value);
        *(double *)field = gml_parse_number(value, &number) ? number / 100 : 0;
        return *(double *)field > 0 || GML_FAIL(error, "'%s' is not a percentage above 0", value);
    default:
        if (!gml_parse_number(value, &number) || number != floor(number) || number < which->min || number > which->max)
            return GML_FAIL(error, "'%s' is not a whole number from %u to %u", value, which->min, which->max);
        *(uint32_t *)field = (uint32_t)number;
        return true;
    }
}

static const option *find_option(const char *name, gml_error *error) {
    gml_nearest nearest = {.typed = name};
    for (size_t i = 0; i < GML_COUNT(known); i++) {
        if (strcmp(known[i].name, name) == 0)
            return &known[i];
        gml_nearest_offer(&nearest, known[i].name);
    }
    gml_error_set(error, false, "unknown option '%s'%s (--help lists them)", name,
                  name[0] == '-' ? gml_nearest_hint(&nearest).text : "");
    return NULL;
}

static bool check_one_file(const gml_options *options, gml_error *error) {
    if (options->shader && options->manifest)
        return GML_FAIL(error, "give a shader ('%s') or --manifest, not both", options->shader);
    for (size_t i = 0; !options->shader && i < options->setting_count; i++) {
        const bool is_tune = strcmp(options->settings[i].option, "--tune") == 0;
        if (!is_tune || !options->manifest)
            return GML_FAIL(error, "%s needs a shader's file%s", options->settings[i].option,
                            is_tune ? " or --manifest" : "");
    }
    if (options->write_manifest && (!options->shader || options->watch))
        return GML_FAIL(error, "--write-manifest needs a shader's file, and excludes --watch");
    return !options->watch || options->shader || options->manifest ||
           GML_FAIL(error, "--watch needs a shader's file or --manifest");
}

static bool check_compile_only(const gml_options *options, gml_error *error) {
    if (!options->compile_only)
        return !options->spirv_dir || GML_FAIL(error, "--save-spirv needs --compile-only");
    const struct {
        const char *name;
        bool is_given;
    } need_a_run[] = {{"--verify-only", options->verify_only},
                      {"--profile", options->profile},
                      {"--explain", options->explain || options->explain_for},
                      {"--against", options->against != NULL},
                      {"--save-outputs", options->save_dir != NULL},
                      {"--budget", options->budget_s > 0},
                      {"--share", options->share.count > 0},
                      {"--configurations", options->configurations != NULL},
                      {"--best-json", options->best_json != NULL},
                      {"--best-header", options->best_header != NULL},
                      {"--write-manifest", options->write_manifest != NULL}};
    for (size_t i = 0; i < GML_COUNT(need_a_run); i++)
        if (need_a_run[i].is_given)
            return GML_FAIL(error, "--compile-only runs nothing, so it excludes %s", need_a_run[i].name);
    return true;
}

/* Fills in what one option implies for another, and refuses those that exclude each other. */
static bool reconcile(gml_options *options, gml_error *error) {
    if (!check_one_file(options, error) || !check_compile_only(options, error))
        return false;
    const char *untimed = options->profile ? "--profile" : "--verify-only";
    options->verify_only |= options->profile;
    if (options->verify_only && options->output)
        return GML_FAIL(error, "%s measures nothing, so there is no run for --output", untimed);
    options->target = options->explain_for ? gml_target_named(options->explain_for, error) : NULL;
    if (options->explain_for && !options->target)
        return GML_FAIL(error, "--explain-for: %s", error->text);
    options->explain |= options->target != NULL;
    if (options->verify_only && options->explain)
        return GML_FAIL(error, "%s and --explain exclude each other", untimed);
    const gml_against_desc *gate = &options->gate;
    if (!options->against &&
        (gate->threshold > 0 || gate->accept_vanished || gate->accept_changed_outputs || options->format))
        return GML_FAIL(error, "--threshold, --format and the --accept options need --against");
    if (options->against && options->verify_only)
        return GML_FAIL(error, "%s measures nothing, so there is nothing for --against", untimed);
    if (!(gate->threshold > 0))
        options->gate.threshold = 0.03;
    if (options->request.quick && !options->iterations && !options->against) /* one sample can give no verdict */
        options->iterations = 1;
    return !(options->request.quick && options->request.full) ||
           GML_FAIL(error, "--quick and --full exclude each other");
}

bool gml_options_parse(gml_options *options, int argc, char **argv, gml_error *error) {
    *options = (gml_options){.request.seed = 1, .submission_limit_ms = GML_DEVICE_DEFAULT};
    for (int i = 1; i < argc; i++) {
        /* A stray word is more likely a slip than a shader. */
        if (argv[i][0] != '-' && !options->shader &&
            (strchr(argv[i], '.') || gml_os_path_kind(argv[i]) == GML_PATH_FILE)) {
            options->shader = argv[i];
            continue;
        }
        const char *equals = strchr(argv[i], '=');
        const char *name = gml_arena_format(&options->arena, "%.*s", (int)strcspn(argv[i], "="), argv[i]);
        const option *which = find_option(strcmp(name, "-h") == 0 ? "--help" : name, error);
        if (!which)
            return false;
        const char *value = equals ? equals + 1 : NULL;
        if (!value && which->kind != SWITCH) {
            if (i + 1 == argc || strncmp(argv[i + 1], "--", 2) == 0)
                return GML_FAIL(error, "%s needs a value: %s", which->name, which->operand);
            value = argv[++i];
        }
        if (!set_option(options, which, value, error))
            return GML_FAIL(error, "%s: %s", which->name, error->text);
    }
    return reconcile(options, error);
}
