/* cJSON tells only roughly where it stopped. This finds the place and the cause of the slips that people make. */
#include "manifest/json_file.h"

#include "base/file.h"
#include "base/numbers.h"
#include "base/os.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

typedef struct fault {
    const char *at, *cause;
} fault;

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* Moves past the string, or gives what is wrong with it. */
static fault skip_string(const char **text) {
    const char *at = *text + 1;
    for (; *at != '"'; at++) {
        if (!*at || *at == '\n')
            return (fault){*text, "this string lacks its closing straight quote"};
        if (*at != '\\')
            continue;
        at++;
        if (*at == 'u' ? strspn(at + 1, "0123456789abcdefABCDEF") < 4 : !*at || !strchr("\"\\/bfnrt", *at))
            return (fault){at - 1, "a backslash starts an escape; in a path, write / or \\\\"};
    }
    *text = at + 1;
    return (fault){0};
}

/* Of something outside strings that JSON does not have. */
static const char *stray_cause(const char *at) {
    static const char *const causes[][2] = {{"/", "JSON has no comments"},
                                            {"#", "JSON has no comments"},
                                            {"'", "use double quotes"},
                                            {"\xE2\x80\x98", "use straight double quotes, not curly ones"},
                                            {"\xE2\x80\x9C", "use straight double quotes, not curly ones"},
                                            {"\xE2\x80\x9D", "use straight double quotes, not curly ones"},
                                            {"\xE2\x80\x9E", "use straight double quotes, not curly ones"},
                                            {"\xC2\xA0", "replace the no-break space by a plain one"},
                                            {"```", "remove the Markdown fence"}};
    for (size_t i = 0; i < GML_COUNT(causes); i++)
        if (starts_with(at, causes[i][0]))
            return causes[i][1];
    return isalpha((unsigned char)*at) ? "words need double quotes, except true, false and null in lower case"
                                       : "this character needs double quotes around it, or does not belong here";
}

/* Moves past a string, a number, true, false or null, or gives why there is none. */
static fault skip_scalar(const char **text) {
    static const char *const words[] = {"true", "false", "null"};
    const char *start = *text;
    if (*start == '"')
        return skip_string(text);
    *text += isdigit((unsigned char)*start) || *start == '-' ? strspn(start, "0123456789.eE+-") : 0;
    if (*text > start && **text && !strchr(SPACE ",]}\"", **text) && !starts_with(*text, "//"))
        return (fault){start, "a size or an expression needs double quotes"};
    for (size_t i = 0; i < GML_COUNT(words); i++)
        *text += starts_with(start, words[i]) ? strlen(words[i]) : 0;
    return *text > start ? (fault){0} : (fault){start, stray_cause(start)};
}

/* The first slip in a token or between two, up to where cJSON stopped. */
static fault find_fault(const char *text, const char *stop) {
    const char *previous = NULL;
    int depth = 0;
    for (const char *at = text; *(at += strspn(at, SPACE)) && at <= stop;) {
        const char *token = at;
        bool opens = *token == '{' || *token == '[';
        bool closes = *token == '}' || *token == ']';
        bool separates = *token == ',' || *token == ':';
        fault found = opens || closes || separates ? (at++, (fault){0}) : skip_scalar(&at);
        if (found.at)
            return found;
        if (previous && depth == 0)
            return (fault){token, "there is more after the last closing bracket"};
        if (previous && closes && *previous == ',')
            return (fault){previous, "remove the comma before the closing bracket"};
        if (previous && !closes && !separates && !strchr("{[,:", *previous))
            return (fault){token, "a comma or a colon is missing before this"};
        depth += opens - closes;
        if (depth > CJSON_NESTING_LIMIT)
            return (fault){token, "it nests deeper than the limit of 1000"};
        previous = token;
    }
    if (!previous)
        return (fault){text, "the file is empty"};
    return (fault){stop, stop[strspn(stop, SPACE)] ? "check the brackets, commas and colons here"
                                                   : "the file ends before all brackets are closed"};
}

static void report(const char *text, fault found, gml_error *error) {
    unsigned line = 1;
    unsigned column = 1;
    for (; text < found.at; text++) {
        bool ends_line = *text == '\n' || (*text == '\r' && text[1] != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + ((*text & 0xC0) != 0x80); /* in letters, as editors count */
    }
    gml_error_set(error, false, "line %u, column %u: not valid JSON; %s", line, column, found.cause);
}

gml_value gml_json_value(const cJSON *node) {
    gml_value value = {cJSON_GetStringValue(node), cJSON_IsTrue(node) ? 1 : node->valuedouble};
    if (cJSON_IsRaw(node))
        gml_value_scan(node->valuestring, &value);
    return value;
}

/* cJSON prints 15 digits if those come close. */
static bool survives_printing(gml_value value) {
    double number = value.number;
    return !isfinite(number) ||
           (fabs(number) < 1e15 &&
            (number == floor(number) || strtod(gml_label_format("%.15g", number).text, NULL) == number));
}

cJSON *gml_json_create(gml_value value) {
    if (value.text)
        return cJSON_CreateString(value.text);
    return survives_printing(value) ? cJSON_CreateNumber(value.number) : cJSON_CreateRaw(gml_value_label(value).text);
}

/* cJSON also takes "01", "1." and "-.5", which must not be printed so. */
static gml_label strict_number(const char *start, const char *end) {
    const char *digits = start + (*start == '-');
    digits += strspn(digits, "0");
    int whole = (int)strspn(digits, "0123456789");
    const char *rest = digits + whole;
    rest += *rest == '.' && !isdigit((unsigned char)rest[1]);
    return gml_label_format("%s%s%.*s%s%.*s", *start == '-' ? "-" : "", whole ? "" : "0", whole, digits,
                            rest > digits + whole ? ".0" : "", (int)(end - rest), rest);
}

/* `*text` is valid JSON, in which the numbers stand in the order of their nodes. */
static void keep_numbers(cJSON *node, const char **text) {
    for (cJSON *child = node->child; child; child = child->next)
        keep_numbers(child, text);
    if (!cJSON_IsNumber(node))
        return;
    while (*(*text += strcspn(*text, "\"-0123456789")) == '"')
        for (++*text; *(*text)++ != '"';)
            *text += (*text)[-1] == '\\';
    gml_value value;
    const char *start = *text;
    *text = gml_value_scan(*text, &value);
    bool is_whole_float = value.is_real && isfinite(value.number) && value.number == floor(value.number);
    if (survives_printing(value) && !is_whole_float)
        return;
    const gml_label literal = strict_number(start, *text);
    node->valuestring = cJSON_malloc(sizeof literal.text);
    if (node->valuestring) {
        memcpy(node->valuestring, literal.text, sizeof literal.text);
        node->type = cJSON_Raw;
    }
}

cJSON *gml_json_parse(const char *text, gml_error *error) {
    const char *stop = text;
    cJSON *root = cJSON_ParseWithOpts(text, &stop, true);
    if (root)
        keep_numbers(root, &text);
    else
        report(text, find_fault(text, stop), error);
    return root;
}

cJSON *gml_json_read(const char *path, gml_error *error) {
    return gml_json_read_up_to(path, GML_MAX_TEXT_FILE_MIB, error);
}

cJSON *gml_json_read_up_to(const char *path, unsigned most_mib, gml_error *error) {
    gml_arena arena = {0};
    size_t bytes = 0;
    char *content = gml_read_file_up_to(&arena, path, most_mib, &bytes, error);
    const char *text = content ? gml_file_text(content, bytes, error) : NULL;
    bool ok = text && (gml_os_is_utf8(text) || GML_FAIL(error, "it is in another encoding; save it as UTF-8"));
    cJSON *root = ok ? gml_json_parse(text, error) : NULL;
    gml_arena_free(&arena);
    return root;
}
