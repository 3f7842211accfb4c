#include "manifest/custom/usage.h"

#include "case/macros.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NAMES 4096

/* ---- What is given ---- */

static gml_given_name *find(const gml_usage *usage, gml_name_kind kind, const char *name) {
    for (size_t i = 0; i < usage->count; i++)
        if (GML_MAX(usage->names[i].kind, GML_NAME_MACRO) == GML_MAX(kind, GML_NAME_MACRO) &&
            strcmp(usage->names[i].name, name) == 0)
            return &usage->names[i]; /* axes and macros share their names */
    return NULL;
}

static const char *without_parameters(gml_arena *arena, const char *macro) {
    return strchr(macro, '(') ? gml_arena_format(arena, "%.*s", (int)strcspn(macro, " ("), macro) : macro;
}

static void add(gml_usage *usage, gml_name_kind kind, const char *name) {
    if (usage->count < MAX_NAMES && !find(usage, kind, name))
        *GML_APPEND(usage->arena, usage->names, usage->count) = (gml_given_name){kind, name, .nearest = {name}};
}

static void add_word(gml_usage *usage, const gml_param *param) {
    const char *word = gml_macro_word(param);
    gml_given_name *given = word ? find(usage, GML_NAME_MACRO, param->name) : NULL;
    for (size_t i = 0; given && i < given->word_count; i++)
        if (given->words[i] == word)
            return;
    if (given)
        *GML_APPEND(usage->arena, given->words, given->word_count) = word;
}

void gml_usage_add_words(gml_usage *usage, const gml_point *point) {
    for (size_t i = 0; i < point->axes.count; i++)
        add_word(usage, &point->axes.items[i]);
}

void gml_usage_add_point(gml_usage *usage, const gml_point *point) {
    for (size_t i = 0; i < point->axes.count; i++)
        if (strcmp(point->axes.items[i].name, "cache") != 0)
            add(usage, GML_NAME_AXIS, point->axes.items[i].name);
    for (size_t i = 0; i < point->defines.count; i++)
        add(usage, GML_NAME_MACRO, without_parameters(usage->arena, point->defines.items[i].name));
    gml_usage_add_words(usage, point);
}

static bool holds_object(const gml_given *given) {
    return given->kind == GML_GIVEN_OBJECT || (given->count && holds_object(given->items));
}

/* By the paths that a shader's members have, such as "lights[1].colour". */
static void add_members(gml_usage *usage, gml_name_kind kind, const gml_given *given, const char *path) {
    if (!holds_object(given) && *path)
        add(usage, kind, path);
    for (size_t i = 0; holds_object(given) && i < given->count; i++)
        add_members(usage, kind, &given->items[i],
                    given->kind == GML_GIVEN_LIST
                        ? gml_arena_format(usage->arena, "%s[%zu]", path, i)
                        : gml_arena_format(usage->arena, "%s%s%s", path, *path ? "." : "", given->items[i].name));
}

static void add_layers(gml_usage *usage, gml_name_kind kind, const gml_layer *layer) {
    for (; layer; layer = layer->outer)
        if (kind == GML_NAME_MACRO)
            for (size_t i = 0; i < layer->values->count; i++)
                add(usage, kind, without_parameters(usage->arena, layer->values->items[i].name));
        else if (layer->values->kind == GML_GIVEN_OBJECT)
            add_members(usage, kind, layer->values, "");
}

static void add_passes(gml_usage *usage, const gml_custom_pass *passes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_passes(usage, passes[i].passes, passes[i].pass_count);
        if (!passes[i].dispatch)
            continue;
        add_layers(usage, GML_NAME_MACRO, passes[i].dispatch->defines);
        add_layers(usage, GML_NAME_CONSTANT, passes[i].dispatch->constants);
        add_layers(usage, GML_NAME_PUSH, passes[i].dispatch->push);
    }
}

void gml_usage_add_variant(gml_usage *usage, const gml_custom_variant *variant) {
    add_passes(usage, variant->passes, variant->pass_count);
    for (size_t i = 0; i < variant->buffer_count; i++)
        add_layers(usage, GML_NAME_UNIFORM, variant->buffers[i].values);
}

/* ---- What uses it ---- */

void gml_usage_note_expression(gml_usage *usage, const gml_expression *expression) {
    for (size_t i = 0; expression && i < expression->name_count; i++) {
        gml_given_name *given = find(usage, GML_NAME_AXIS, expression->names[i]);
        if (given)
            given->used = true;
    }
}

/* The N of aosoa:N is an expression too, and may come from an axis's word. */
void gml_usage_note_layouts(gml_usage *usage, const gml_point *point) {
    for (size_t i = 0; i < point->custom->buffer_count; i++) {
        const gml_template *layout = point->custom->buffers[i].layout;
        gml_arena scratch = {0};
        gml_error error;
        const char *name = layout ? gml_template_fill(&scratch, layout, (gml_scope){point}, &error) : NULL;
        if (name && strchr(name, ':'))
            gml_usage_note_expression(usage, gml_expression_parse(&scratch, strchr(name, ':') + 1));
        gml_arena_free(&scratch);
    }
}

/* What the compiler reads for one dispatch. */
typedef struct source {
    gml_arena arena;
    const gml_shader *shader;
    gml_params macros;
} source;

static bool is_name_letter(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

static bool text_mentions(const char *text, const char *name) {
    for (const char *at = text; at && *name && (at = strstr(at, name)); at++)
        if ((at == text || !is_name_letter(at[-1])) && !is_name_letter(at[strlen(name)]))
            return true;
    return false;
}

/* A macro's own name and parameters do not count. */
static bool macros_mention(const source *from, const char *name) {
    for (size_t i = 0; i < from->macros.count; i++)
        if (!text_mentions(from->macros.items[i].name, name) && text_mentions(from->macros.items[i].value.text, name))
            return true;
    return false;
}

static bool mentions(const source *from, const char *name) {
    return gml_shader_mentions(from->shader, name) || macros_mention(from, name);
}

/* As TILE_X may be by TILE_##axis. */
static bool may_be_pasted(source *from, const char *name) {
    for (const char *bar = strchr(name, '_'); bar; bar = strchr(bar + 1, '_'))
        for (const char *cut = bar; cut <= bar + 1; cut++)
            if (mentions(from, gml_arena_format(&from->arena, "%.*s", (int)(cut - name), name)) &&
                (isdigit((unsigned char)*cut) || mentions(from, cut)))
                return true;
    return false;
}

/* The shader may be gone when the warning is written. */
static void offer(gml_usage *usage, gml_given_name *given, const char *name) {
    gml_nearest_offer(&given->nearest, name);
    if (given->nearest.name == name)
        given->nearest.name = gml_arena_format(usage->arena, "%s", name);
}

static void note_macro(gml_usage *usage, source *from, gml_given_name *given) {
    for (size_t i = 0; i < from->macros.count; i++) {
        const gml_param *macro = &from->macros.items[i];
        if (strcmp(without_parameters(&from->arena, macro->name), given->name) != 0)
            continue;
        add_word(usage, macro);
        given->used = mentions(from, given->name) || may_be_pasted(from, given->name);
        for (size_t w = 0; w < given->word_count && !given->used; w++) {
            const char *name = gml_arena_format(&from->arena, "%s_%s", given->name, given->words[w]);
            given->used = mentions(from, name) || may_be_pasted(from, name);
        }
    }
    bool needs_upper_case = given->kind == GML_NAME_AXIS || gml_is_macro_name(given->name);
    for (size_t i = 0; i < from->shader->identifier_count && !given->used; i++)
        if (!needs_upper_case || gml_is_macro_name(from->shader->identifiers[i]))
            offer(usage, given, from->shader->identifiers[i]);
}

/* Reflection does not see a declaration in a branch that the preprocessor dropped. */
static bool may_be_declared(const source *from, const char *name) {
    return macros_mention(from, name) ||
           (gml_shader_mentions(from->shader, "endif") && gml_shader_mentions(from->shader, name));
}

static void note_constant(gml_usage *usage, const source *from, gml_given_name *given) {
    const gml_constant wanted = gml_constant_named(given->name);
    given->used =
        gml_shader_find_constant(from->shader, &wanted) || (wanted.name && may_be_declared(from, wanted.name));
    for (size_t i = 0; i < from->shader->constant_count; i++) {
        const gml_shader_constant *declared = &from->shader->constants[i];
        size_t distance = (size_t)llabs((long long)declared->id - wanted.id);
        if (wanted.name)
            offer(usage, given, declared->name);
        else if (!given->nearest.name || distance < given->nearest.distance)
            given->nearest = (gml_nearest){given->name, gml_arena_format(usage->arena, "%u", declared->id), distance};
    }
}

static void note_member(gml_usage *usage, const gml_block *block, gml_given_name *given) {
    for (size_t i = 0; i < block->count && !given->used; i++) {
        given->used = strcmp(block->members[i].name, given->name) == 0;
        offer(usage, given, block->members[i].name);
    }
}

static void note_value(gml_usage *usage, const source *from, gml_given_name *given) {
    const char *dot = strrchr(given->name, '.');
    given->used = may_be_declared(from, dot ? dot + 1 : given->name);
    if (given->kind == GML_NAME_PUSH)
        note_member(usage, &from->shader->push, given);
    for (size_t i = 0; given->kind == GML_NAME_UNIFORM && i < from->shader->binding_count; i++)
        note_member(usage, &from->shader->bindings[i].block, given);
}

void gml_usage_note_shader(gml_usage *usage, const gml_point *point, const gml_dispatch_desc *dispatch,
                           const gml_shader *shader) {
    source from = {.shader = shader};
    if (shader->identifier_count) /* no macro reaches SPIR-V */
        from.macros = gml_dispatch_macros(&from.arena, point, dispatch);
    usage->has_conditionals |= gml_shader_mentions(shader, "endif");
    for (size_t i = 0; i < usage->count; i++) {
        gml_given_name *given = &usage->names[i];
        if (given->used)
            continue;
        if (given->kind <= GML_NAME_MACRO)
            note_macro(usage, &from, given);
        else
            (given->kind == GML_NAME_CONSTANT ? note_constant : note_value)(usage, &from, given);
    }
    gml_arena_free(&from.arena);
}
