/* A user's own shaders, described by the manifest alone. */
#include "manifest/custom/custom.h"

#include <math.h>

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
    gml_work_desc work = {amount(user, variant->bytes, "bytes"), amount(user, variant->flops, "flops"),
                          amount(user, variant->items, "items"), .ceiling = variant->ceiling};
    uint64_t stored = 0;
    for (size_t i = 0; i < c->resource_count; i++)
        stored += c->resources[i].bytes;
    work.working_set_bytes = GML_MIN(stored, work.bytes);
    if (work.ceiling == GML_CEILING_NONE && (work.bytes || work.flops))
        work.ceiling = work.bytes ? GML_CEILING_COPY : GML_CEILING_FP32;
    gml_work(c, &work);
}

static gml_user_case describe_steps(gml_case *c) {
    gml_user_case user = {c, c->point->custom, *c->point};
    if (user.variant->mistake) {
        gml_user_reject(&user, "%s", user.variant->mistake);
        return user;
    }
    gml_describe_buffers(&user);
    gml_describe_passes(&user);
    describe_work(&user);
    return user;
}

static bool needs_baseline(const gml_user_case *user) {
    for (size_t i = 0; i < user->variant->buffer_count; i++) {
        const gml_custom_buffer *buffer = &user->variant->buffers[i];
        if (buffer->output && buffer->checked && !buffer->fields[0].expect)
            return true;
    }
    return false;
}

void gml_describe_custom(gml_case *c) {
    gml_user_case user = describe_steps(c);
    if (!c->point->baseline || gml_user_stopped(&user) || !needs_baseline(&user)) {
        gml_describe_checks(&user, NULL);
        return;
    }
    gml_user_case baseline = describe_steps(gml_reference_case(c, c->point->baseline));
    gml_describe_checks(&baseline, NULL);
    gml_describe_checks(&user, gml_user_stopped(&baseline) ? NULL : &baseline);
}
