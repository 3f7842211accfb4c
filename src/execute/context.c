#include "execute/execute.h"

#include <stdlib.h>

gml_context *gml_context_create(const gml_context_desc *desc, gml_error *error) {
    gml_context *context = gml_allocate(1, sizeof *context);
    *context = (gml_context){*desc, gml_gpu_device(desc->gpu), gml_kernels_create(desc->gpu, desc->builtin_shader_dir),
                             .memory = {desc->gpu, desc->fixed_places},
                             .commands = gml_commands_create(desc->gpu, GML_QUEUE_MAIN, error)};
    if (context->commands &&
        gml_utilities_create(&context->utilities, desc->gpu, context->kernels, desc->builtin_shader_dir, error) &&
        gml_staging_create(&context->staging, desc->gpu, error)) {
        gml_kernels_keep_for_good(context->kernels);
        return context;
    }
    gml_context_destroy(context);
    return NULL;
}

void gml_context_destroy(gml_context *context) {
    if (!context)
        return;
    gml_ahead_stop(&context->ahead);
    gml_keep_alive_stop(context->keep_alive);
    for (size_t queue = 0; queue < GML_QUEUE_COUNT; queue++)
        for (size_t i = 0; i < context->spare_commands[queue].count; i++)
            gml_commands_destroy(context->spare_commands[queue].items[i]);
    gml_commands_destroy(context->commands);
    gml_buffer_destroy(context->log.buffer);
    gml_buffer_destroy(context->log_heads.buffer);
    gml_staging_destroy(&context->staging);
    gml_memory_destroy(&context->memory);
    gml_utilities_destroy(&context->utilities);
    gml_kernels_destroy(context->kernels);
    gml_arrays_trim(&context->arrays, 0);
    gml_arena_free(&context->arena);
    free(context);
}

gml_commands *gml_context_commands(gml_context *context, gml_queue queue, size_t index, gml_error *error) {
    if (gml_gpu_left_queue_closed(context->desc.gpu, queue)) {
        gml_error_set(error, true, "it needs the %s queue, which is not open", gml_queue_name(queue));
        return NULL;
    }
    while (context->spare_commands[queue].count <= index) {
        gml_commands *commands = gml_commands_create(context->desc.gpu, queue, error);
        if (!commands)
            return NULL;
        *GML_APPEND(&context->arena, context->spare_commands[queue].items, context->spare_commands[queue].count) =
            commands;
    }
    return context->spare_commands[queue].items[index];
}

gml_case *gml_context_describe(gml_context *context, const gml_point *point, gml_describe_fn describe) {
    gml_case *c = gml_case_create(point, context->device, gml_kernels_compiler(context->kernels));
    describe(c);
    return c;
}

void gml_context_request_kernels(gml_context *context, const gml_case *c) {
    for (size_t i = 0; i < c->step_count && !c->problem.text[0]; i++)
        if (c->steps[i].kind == GML_STEP_DISPATCH)
            gml_kernels_request(context->kernels, c->point, &c->steps[i].dispatch);
}
