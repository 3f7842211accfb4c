#include "cli/typed_values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WORD_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."

/* Up to a comma that no brackets enclose. */
static size_t piece_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || text[length] != ','); length++)
        depth += (strchr("([{", text[length]) != NULL) - (strchr(")]}", text[length]) != NULL);
    return length;
}

static const char *trimmed(gml_arena *arena, const char *text, size_t length) {
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return gml_arena_format(arena, "%.*s", (int)length, text);
}

/* With its equals sign; 0 if the text starts with no name. */
static size_t name_length(const char *text) {
    const size_t length = strspn(text, WORD_LETTERS "[] ");
    return length && text[length] == '=' && text[length + 1] != '=' ? length + 1 : 0;
}

gml_assignments gml_split_assignments(gml_arena *arena, const char *text) {
    gml_assignments all = {0};
    for (const char *end = text;; text = ++end) {
        const size_t name = name_length(text);
        for (end += piece_length(end); *end && !name_length(end + 1);)
            end += 1 + piece_length(end + 1);
        *GML_APPEND(arena, all.items, all.count) = (gml_assignment){
            name ? trimmed(arena, text, name - 1) : NULL, trimmed(arena, text + name, (size_t)(end - text) - name)};
        if (!*end)
            return all;
    }
}

static const char *without_suffixes(gml_arena *arena, const char *text) {
    gml_text plain = {0};
    for (size_t length = 0; *text; text += length) {
        length = strspn(text, WORD_LETTERS);
        length += !length;
        const gml_label word = gml_label_format("%.*s", (int)length, text);
        uint64_t number = 0;
        if (isdigit((unsigned char)*text) && strchr("KMGkmg", text[length - 1]) &&
            gml_parse_size(word.text, &number, &(gml_error){0}))
            gml_text_append(&plain, "%llu", (unsigned long long)number);
        else
            gml_text_append_part(&plain, text, length);
    }
    const char *copy = gml_arena_format(arena, "%s", plain.data);
    free(plain.data);
    return copy;
}

static cJSON *one_value(gml_arena *arena, const char *text, gml_error *error) {
    if (!*text) {
        gml_error_set(error, false, "a value is empty");
        return NULL;
    }
    if (gml_same_letters(text, "true") || gml_same_letters(text, "false"))
        return cJSON_CreateBool(gml_same_letters(text, "true"));
    const char *plain = without_suffixes(arena, text);
    cJSON *json = gml_json_parse(*text == '{' ? text : plain, error);
    return json || strchr("[{", *text) ? json : cJSON_CreateString(plain);
}

cJSON *gml_typed_list(gml_arena *arena, const char *text, gml_error *error) {
    if (*text == '[' && !text[piece_length(text)])
        return one_value(arena, text, error);
    cJSON *list = cJSON_CreateArray();
    for (;; text++) {
        const size_t length = piece_length(text);
        if (!cJSON_AddItemToArray(list, one_value(arena, trimmed(arena, text, length), error))) {
            cJSON_Delete(list);
            return NULL;
        }
        text += length;
        if (!*text)
            return list;
    }
}

cJSON *gml_typed_value(gml_arena *arena, const char *text, gml_error *error) {
    return text[piece_length(text)] ? gml_typed_list(arena, text, error) : one_value(arena, text, error);
}

cJSON *gml_typed_sides(gml_arena *arena, const char *text, gml_error *error) {
    char *listed = gml_arena_format(arena, "%s", text);
    const bool is_product = *text >= '1' && *text <= '9' && !text[strspn(text, "0123456789KMGkmgx")];
    for (char *at = listed; is_product && (at = strchr(at, 'x')) != NULL;)
        *at = ',';
    return gml_typed_value(arena, listed, error);
}
