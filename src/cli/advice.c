/* A failure names the manifest's keys. One who gave only a shader needs the options that stand for them. */
#include "cli/one_file.h"

#include <ctype.h>
#include <string.h>

static bool is_in_word(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

/* The buffer that a failure is about: the first that it names or, for an access out of range, the one after "of". */
static const char *buffer_in(const gml_result *result) {
    const char *end = strstr(result->reason, " the end of ");
    for (const char *at = end ? end + strlen(" the end of") : result->reason; *at; at++)
        GML_EACH (buffer, gml_json(result->experiment->entry, "buffers")) {
            const char *name = gml_json_text(buffer, "name");
            const bool starts_word = at == result->reason || at[-1] == ' ';
            if (starts_word && strncmp(at, name, strlen(name)) == 0 && !is_in_word(at[strlen(name)]))
                return name;
        }
    return "NAME";
}

static void advise(const gml_result *result) {
    static const struct {
        const char *mention, *before, *after, *when; /* `after` follows the buffer's name; NULL for no name */
    } cures[] = {{" the end of ", "--count ", "=N", "if it needs more elements"},
                 {" the end of ", "--init NAME=0..N", NULL, "if another buffer holds its indices"},
                 {" the start of ", "--init NAME=0..N", NULL, "if another buffer holds its indices"},
                 {"is unwritten", "--count ", "=N", "if it has fewer elements"},
                 {"\"partial\": true", "--set ", ".partial=true", "if some may stay unwritten"},
                 {"\"init\"", "--init ", "=zero", "if the shader accumulates into it"},
                 {"\"allow_nan\"", "--init NAME=LOW..HIGH", NULL, "if an input must lie in a range"},
                 {"\"allow_nan\"", "--set ", ".allow_nan=true", "if NaN is meant"},
                 {"\"unordered\"", "--set ", ".unordered=true", "if its order may vary"},
                 {"\"atol\"", "--set ", ".atol=V", "if that is rounding"},
                 {"\"tolerance\":", "--set ", ".tolerance=V", "if that is meant"},
                 {"\"check\"", "--set ", "[.FIELD].check=false", "to leave it unchecked"},
                 {"\"ignore_channels\"", "--set ", ".ignore_channels=w", "to leave a channel unchecked"},
                 {"'allow_unchanged'", "--set allow_unchanged=true", NULL, "if the outputs may stay as they were"},
                 {"'scratch'", "--set NAME.output=true", NULL, "to make it an output"}};
    const char *buffer = buffer_in(result);
    bool is_first = true;
    for (size_t i = 0; i < GML_COUNT(cures); i++) {
        if (!strstr(result->reason, cures[i].mention))
            continue;
        if (is_first)
            gml_log("If the shader is right, one of these may mend it (or edit what --write-manifest saves):");
        is_first = false;
        const char *after = cures[i].after;
        gml_log("  %-32s  %s",
                gml_label_format("%s%s%s", cures[i].before, after ? buffer : "", after ? after : "").text,
                cures[i].when);
    }
}

void gml_advise_options(const gml_run *run) {
    const gml_run_experiment *experiment = run->experiments[0];
    for (size_t i = 0; i < experiment->count; i++)
        if (experiment->results[i]->status == GML_FAILED &&
            !strstr(experiment->results[i]->reason, "does not compile")) {
            advise(experiment->results[i]);
            return;
        }
}
