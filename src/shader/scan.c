/* One pass over a file's text, without a preprocessor: it knows comments, strings and where directives begin. */
#include "shader/sources.h"

#include <string.h>

#define BLANKS " \t\v\f"

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

static bool is_word(gml_word word, const char *text) {
    return strlen(text) == word.length && strncmp(word.start, text, word.length) == 0;
}

static size_t continuation_length(const char *at) {
    if (*at != '\\')
        return 0;
    size_t length = at[1] == '\r' ? 2 : 1;
    return at[length] == '\n' ? length + 1 : 0;
}

/* Of what separates tokens within a line: blanks, a comment, or a backslash that joins two lines. */
static size_t gap_length(const char *at) {
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (at[0] == '/' && at[1] == '/') {
        size_t length = 0;
        while (at[length] && at[length] != '\n')
            length += GML_MAX(continuation_length(at + length), 1);
        return length;
    }
    return *at == ' ' || *at == '\t' || *at == '\r' || *at == '\v' || *at == '\f' ? 1 : continuation_length(at);
}

/* The token after the previous one: a word, a number, a string or one character. It is empty at the text's end. */
static gml_word next_token(gml_word previous) {
    const char *at = previous.start + previous.length;
    for (size_t gap; (gap = gap_length(at)) != 0;)
        at += gap;
    size_t length = *at != 0;
    while (is_word_letter(*at) && (is_word_letter(at[length]) || (is_digit(*at) && at[length] == '.')))
        length++;
    if (*at == '"') {
        while (at[length] && at[length] != '"' && at[length] != '\n')
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        length += at[length] == '"';
    }
    return (gml_word){at, length};
}

static bool ends_line(gml_word token) { return token.length == 0 || *token.start == '\n'; }

static void blank(gml_source *source, const char *from, const char *to) {
    for (char *at = source->text + (from - source->text); at < to; at++)
        *at = *at == '\n' ? '\n' : ' ';
}

/* Gives the token that ends the line. */
static gml_word blank_line(gml_source *source, gml_word first) {
    gml_word token = first;
    while (!ends_line(token))
        token = next_token(token);
    blank(source, first.start, token.start);
    return token;
}

static void add_identifier(gml_arena *arena, gml_source *source, gml_word token) {
    if (is_word_letter(*token.start) && !is_digit(*token.start))
        *GML_APPEND(arena, source->identifiers, source->identifier_count) = token;
}

/* Gives the file's name with its quotes, as one token. */
static gml_word add_include(gml_arena *arena, gml_source *source, gml_word opening) {
    if (*opening.start != '"' && *opening.start != '<')
        return opening;
    size_t length = strcspn(opening.start + 1, *opening.start == '"' ? "\"\n" : ">\n");
    *GML_APPEND(arena, source->includes, source->include_count) =
        gml_arena_format(arena, "%.*s", (int)length, opening.start + 1);
    return (gml_word){opening.start, 1 + length + (opening.start[1 + length] > '\n')};
}

/* Slang finds the module a.b_c in a/b_c.slang or a/b-c.slang. */
static void add_module(gml_arena *arena, gml_source *source, gml_word first) {
    if (*first.start == '"') {
        add_include(arena, source, first);
        const char **name = &source->includes[source->include_count - 1];
        *name = gml_ends_with(*name, ".slang") ? *name : gml_arena_format(arena, "%s.slang", *name);
        return;
    }
    size_t length = strcspn(first.start, BLANKS ";\r\n");
    for (const char *dash = "_-"; *dash; dash++) {
        char *name = gml_arena_format(arena, "%.*s.slang", (int)length, first.start);
        for (size_t i = 0; i < length; i++)
            if (name[i] == '.' || name[i] == '_')
                name[i] = name[i] == '.' ? '/' : *dash;
        *GML_APPEND(arena, source->includes, source->include_count) = name;
    }
}

static void note_version(gml_arena *arena, gml_source *source, gml_word name) {
    char *line_ends = gml_arena_allocate(arena, (size_t)(name.start - source->text) + 1, 1);
    size_t count = 0;
    for (const char *at = source->text; at < name.start; at++)
        if (*at == '\n')
            line_ends[count++] = '\n';
    gml_word last = name;
    for (gml_word token = name; !ends_line(token); token = next_token(token))
        last = token;
    source->version =
        gml_arena_format(arena, "%s#%.*s\n", line_ends, (int)(last.start + last.length - name.start), name.start);
}

/* Godot's files hold sections, each under a line such as #[versions] or #[compute]. Gives the end of the compute
   section's heading or of any other section. */
static gml_word skip_section(gml_source *source, gml_word hash) {
    if (is_word(next_token(next_token(hash)), "compute"))
        return blank_line(source, hash);
    const char *next = strstr(hash.start, "\n#[");
    gml_word end = {next ? next : hash.start + strlen(hash.start), next != NULL};
    blank(source, hash.start, end.start);
    return end;
}

/* Gives the last token that it has dealt with. */
static gml_word scan_directive(gml_arena *arena, gml_source *source, gml_word hash, gml_language language) {
    gml_word name = next_token(hash);
    if (is_word(name, "include"))
        return add_include(arena, source, next_token(name));
    source->include_once |= is_word(name, "pragma") && is_word(next_token(name), "once");
    if (language != GML_GLSL)
        return hash;
    if (is_word(name, "["))
        return skip_section(source, hash);
    if (is_word(name, "version") && !source->version)
        note_version(arena, source, name);
    static const char *const blanked[] = {"version", "VERSION_DEFINES", "MATERIAL_UNIFORMS", "GLOBALS", "CODE"};
    for (size_t i = 0; i < GML_COUNT(blanked); i++)
        if (is_word(name, blanked[i]))
            return blank_line(source, hash);
    return hash;
}

void gml_source_scan(gml_arena *arena, gml_source *source, gml_language language) {
    for (char *at = source->text; (at = strchr(at, '\r')) != NULL; at++) /* glslang counts only line feeds */
        *at = at[1] == '\n' ? '\r' : '\n';
    bool starts_line = true;
    for (gml_word token = next_token((gml_word){source->text}); token.length; token = next_token(token)) {
        if (starts_line && *token.start == '#')
            token = scan_directive(arena, source, token, language);
        else if (language == GML_SLANG && (is_word(token, "import") || is_word(token, "__include")))
            add_module(arena, source, next_token(token));
        else
            add_identifier(arena, source, token);
        starts_line = ends_line(token);
    }
}
