/* What the host decides: specialisation constants, and the workgroup's size where the shader leaves it open. Values
   are written into the module as the constants' defaults, so that the driver and everything here see the same. */
#include "shader/module.h"

#include <string.h>

typedef struct specialising {
    gml_module *module;
    bool *is_given; /* by the module's id */
    gml_error *error;
} specialising;

static bool is_constant_id(const uint32_t *word) {
    return gml_opcode(word) == SpvOpDecorate && word[2] == SpvDecorationSpecId;
}

static void list_constants(gml_arena *arena, const gml_module *module) {
    gml_shader *shader = module->shader;
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (is_constant_id(word))
            *GML_APPEND(arena, shader->constants, shader->constant_count) = (gml_shader_constant){
                word[3], gml_arena_format(arena, "%s", gml_module_name(module, word[1], GML_WHOLE_ID))};
    }
}

const gml_shader_constant *gml_shader_find_constant(const gml_shader *shader, const gml_constant *constant) {
    for (size_t i = 0; i < shader->constant_count; i++) {
        const gml_shader_constant *own = &shader->constants[i];
        if (constant->name ? strcmp(own->name, constant->name) == 0 : own->id == constant->id)
            return own;
    }
    return NULL;
}

static bool write_value(uint32_t *definition, gml_type type, const gml_constant *constant) {
    bool negative = constant->value < 0;
    if (constant->magnitude && gml_type_bytes(type) == 8 && gml_type_kind(type) != 'f') {
        uint64_t bits = negative ? 0 - constant->magnitude : constant->magnitude;
        memcpy(&definition[3], &bits, sizeof bits);
        return gml_type_kind(type) == 'i' ? bits >> 63 == negative : !negative;
    }
    if (!gml_scalar_fits(type, constant->value))
        return false;
    if (gml_opcode(definition) != SpvOpSpecConstant) {
        definition[0] =
            (3U << SpvWordCountShift) | (constant->value != 0 ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse);
        return true;
    }
    definition[3] = gml_type_kind(type) == 'i' && negative ? UINT32_MAX : 0;
    gml_scalar_write(type, constant->value, &definition[3]);
    return true;
}

static bool report_missing(const specialising *job, const gml_constant *constant) {
    if (!constant->name)
        return GML_FAIL(job->error, "it has no specialisation constant with the id %u", constant->id);
    const gml_shader *shader = job->module->shader;
    gml_nearest nearest = {constant->name};
    for (size_t i = 0; i < shader->constant_count; i++)
        gml_nearest_offer(&nearest, shader->constants[i].name);
    return GML_FAIL(job->error, "it has no specialisation constant named '%s'%s", constant->name,
                    gml_nearest_hint(&nearest).text);
}

/* Several constants may share an id. */
static bool set_constant(specialising *job, const gml_constant *constant) {
    const gml_module *module = job->module;
    const gml_shader_constant *found = gml_shader_find_constant(module->shader, constant);
    if (!found)
        return constant->optional || report_missing(job, constant);
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (!is_constant_id(word) || word[3] != found->id)
            continue;
        uint32_t *definition = module->definitions[word[1]];
        gml_type type = gml_module_scalar_type(module, definition[1]);
        gml_label id = gml_label_format("%u", found->id);
        if (!write_value(definition, type, constant))
            return GML_FAIL(job->error, "constant %s is %s, which cannot hold %.15g",
                            constant->name ? constant->name : id.text, gml_type_name(type).text, constant->value);
        job->is_given[word[1]] = true;
    }
    return true;
}

/* Where a module states one side of its workgroup: in a literal, or in a constant or a component of one. */
typedef struct side {
    uint32_t *literal;
    uint32_t id, component;
} side;

static side find_side(const gml_module *module, uint32_t axis) {
    side found = {0};
    for (size_t i = 0; i < module->first_function; i++) { /* the built-in comes last, and overrides the modes */
        uint32_t *word = module->instructions[i];
        SpvOp opcode = gml_opcode(word);
        if (opcode == SpvOpExecutionMode && word[1] == module->entry && word[2] == SpvExecutionModeLocalSize)
            found = (side){&word[3 + axis]};
        if (opcode == SpvOpExecutionModeId && word[1] == module->entry && word[2] == SpvExecutionModeLocalSizeId)
            found = (side){.id = word[3 + axis]};
        if (opcode == SpvOpDecorate && word[2] == SpvDecorationBuiltIn && word[3] == SpvBuiltInWorkgroupSize) {
            const uint32_t *vector = module->definitions[word[1]];
            bool is_listed =
                gml_opcode(vector) == SpvOpSpecConstantComposite || gml_opcode(vector) == SpvOpConstantComposite;
            found = is_listed ? (side){.id = vector[3 + axis]} : (side){.id = word[1], .component = axis};
        }
    }
    return found;
}

static bool is_one(side stated) { return stated.literal && *stated.literal == 1; }

/* Sets the sides that are open. Those that are not are compared later. */
static bool set_workgroup(specialising *job, const side sides[3], const uint32_t wanted[3]) {
    bool is_default = is_one(sides[0]) && is_one(sides[1]) && is_one(sides[2]);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t *id = gml_module_decoration(job->module, sides[axis].id, GML_WHOLE_ID, SpvDecorationSpecId);
        if (wanted[axis] && is_default)
            *sides[axis].literal = wanted[axis];
        else if (wanted[axis] && id && !job->is_given[sides[axis].id] &&
                 !set_constant(job, &(gml_constant){*id, wanted[axis]}))
            return false;
    }
    return true;
}

static bool read_workgroup(const specialising *job, const side sides[3], const uint32_t wanted[3], bool *is_default) {
    *is_default = true;
    uint32_t *size = job->module->shader->workgroup;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const side stated = sides[axis];
        size[axis] = stated.literal ? *stated.literal : gml_module_constant(job->module, stated.id, stated.component);
        if (size[axis] > INT32_MAX)
            return GML_FAIL(job->error, "its workgroup's size is negative, or cannot be worked out");
        *is_default &= size[axis] == 1 && !wanted[axis] && !job->is_given[stated.id];
    }
    for (uint32_t axis = 0; axis < 3; axis++)
        if (wanted[axis] && wanted[axis] != size[axis])
            return GML_FAIL(job->error, "its workgroup is set to %u x %u x %u, which 'workgroup' cannot change",
                            size[0], size[1], size[2]);
    return (size[0] && size[1] && size[2]) || GML_FAIL(job->error, "its workgroup is empty");
}

bool gml_module_specialise(gml_arena *arena, gml_module *module, const gml_foreign_shader *foreign,
                           bool *size_is_default, gml_error *error) {
    const gml_foreign_shader given = foreign ? *foreign : (gml_foreign_shader){0};
    specialising job = {module, gml_arena_allocate(&module->scratch, module->shader->words[3], sizeof(bool)), error};
    list_constants(arena, module);
    for (size_t i = 0; i < given.constant_count; i++)
        if (!set_constant(&job, &given.constants[i]))
            return false;
    const side sides[] = {find_side(module, 0), find_side(module, 1), find_side(module, 2)};
    if (!set_workgroup(&job, sides, given.workgroup) || !gml_module_check_constants(module, error))
        return false;
    gml_module_fold(module);
    return read_workgroup(&job, sides, given.workgroup, size_is_default);
}
