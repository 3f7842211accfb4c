/* A user's own shaders, described by the manifest alone. */
#include "manifest/custom/custom.h"

#include <math.h>
#include <string.h>

static uint64_t amount(gml_user_case *user, const char *key) {
    const cJSON *value = gml_user_setting(user, NULL, key);
    double number = value ? gml_user_number(user, value, key) : 0;
    if (number >= 0 && number < 1e18)
        return (uint64_t)round(number);
    gml_user_reject(user, "%s is %g", key, number);
    return 0;
}

static void describe_work(gml_user_case *user) {
    gml_case *c = user->c;
    gml_work_desc work = {amount(user, "bytes"), amount(user, "flops"), amount(user, "items"),
                          .ceiling = GML_CEILING_NONE};
    uint64_t stored = 0;
    for (size_t i = 0; i < c->resource_count; i++)
        stored += c->resources[i].bytes;
    work.working_set_bytes = GML_MIN(stored, work.bytes);
    if (work.bytes || work.flops)
        work.ceiling = work.bytes ? GML_CEILING_COPY : GML_CEILING_FP32;
    static const char *const ceilings[] = {"copy", "read", "write", "fp32"};
    const char *wanted = cJSON_GetStringValue(gml_user_setting(user, NULL, "ceiling"));
    for (gml_ceiling ceiling = 0; wanted && ceiling < GML_CEILING_NONE; ceiling++)
        if (strcmp(wanted, ceilings[ceiling]) == 0)
            work.ceiling = ceiling;
    gml_work(c, &work);
}

static gml_user_case describe_steps(gml_case *c) {
    gml_user_case user = {c, *c->point};
    gml_describe_buffers(&user);
    gml_describe_passes(&user);
    user.place = NULL;
    describe_work(&user);
    return user;
}

static bool needs_baseline(const gml_user_case *user) {
    for (size_t i = 0; i < user->buffer_count; i++) {
        const gml_user_buffer *buffer = &user->buffers[i];
        if (cJSON_IsTrue(gml_buffer_setting(buffer, "output")) && !cJSON_IsFalse(gml_buffer_setting(buffer, "check")) &&
            !gml_field_setting(buffer, 0, "expect"))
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
