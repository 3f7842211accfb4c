#include "case/format.h"

#define FACTS(name, glsl, vulkan, spirv, ...) {glsl, __VA_ARGS__},

const gml_format_facts *gml_format_about(gml_format format) {
    static const gml_format_facts facts[] = {GML_FORMATS(FACTS)};
    return &facts[format];
}

size_t gml_format_bytes(gml_format format) {
    return gml_type_bytes(gml_format_about(format)->type) * gml_format_about(format)->channels;
}
