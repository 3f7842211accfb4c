/* A user's own shaders, described by the manifest alone. */
#include "manifest/custom/custom.h"

#include <math.h>
#include <string.h>

static uint64_t amount(gml_user_case *user, const gml_expression *given, const char *key) {
    double number = gml_user_number(user, given, key).number;
    if (number >= 0 && number < 1e18)
        return (uint64_t)round(number);
    gml_user_reject(user, "%s is %g", key, number);
    return 0;
}

static void describe_work(gml_user_case *user) {
    gml_case *c = user->c;
    const gml_custom_variant *variant = user->variant;
    const char *word = variant->bytes ? variant->bytes->text : NULL;
    const bool is_traced = word && strcmp(word, "traced") == 0 && !gml_point_find(c->point, word);
    gml_work_desc work = {is_traced ? 0 : amount(user, variant->bytes, "bytes"), amount(user, variant->flops, "flops"),
                          amount(user, variant->items, "items"), .ceiling = variant->ceiling, .is_traced = is_traced};
    uint64_t stored = 0;
    for (size_t i = 0; i < c->resource_count; i++)
        stored += c->resources[i].bytes;
    work.working_set_bytes = GML_MIN(stored, work.bytes);
    if (work.ceiling == GML_CEILING_NONE && (work.bytes || work.flops))
        work.ceiling = work.bytes ? GML_CEILING_COPY : GML_CEILING_FP32;
    gml_work(c, &work);
}

void gml_describe_custom(gml_case *c) {
    gml_user_case user = {c, c->point->custom, *c->point};
    if (user.variant->mistake) {
        gml_user_reject(&user, "%s", user.variant->mistake);
        return;
    }
    gml_describe_buffers(&user);
    gml_describe_passes(&user);
    describe_work(&user);
    gml_describe_outputs(&user);
}
