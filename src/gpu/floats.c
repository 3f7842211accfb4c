/* Which modes of float arithmetic and which atomics on floats a device has, by width. */
#include "gpu/internal.h"

#define MODE(name)                                                                                                     \
    { controls->shader##name##Float16, controls->shader##name##Float32, controls->shader##name##Float64 }

gml_float_support gml_note_floats(const gml_feature_chain *chain,
                                  const VkPhysicalDeviceFloatControlsProperties *controls) {
    const VkPhysicalDeviceShaderAtomicFloatFeaturesEXT *a = &chain->atomic_float;
    const VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT *b = &chain->atomic_float2;
    return (gml_float_support){
        {MODE(DenormPreserve), MODE(DenormFlushToZero), MODE(SignedZeroInfNanPreserve), MODE(RoundingModeRTE),
         MODE(RoundingModeRTZ)},
        {{{b->shaderBufferFloat16Atomics, a->shaderBufferFloat32Atomics, a->shaderBufferFloat64Atomics},
          {b->shaderSharedFloat16Atomics, a->shaderSharedFloat32Atomics, a->shaderSharedFloat64Atomics},
          {false, a->shaderImageFloat32Atomics, false}},
         {{b->shaderBufferFloat16AtomicAdd, a->shaderBufferFloat32AtomicAdd, a->shaderBufferFloat64AtomicAdd},
          {b->shaderSharedFloat16AtomicAdd, a->shaderSharedFloat32AtomicAdd, a->shaderSharedFloat64AtomicAdd},
          {false, a->shaderImageFloat32AtomicAdd, false}},
         {{b->shaderBufferFloat16AtomicMinMax, b->shaderBufferFloat32AtomicMinMax, b->shaderBufferFloat64AtomicMinMax},
          {b->shaderSharedFloat16AtomicMinMax, b->shaderSharedFloat32AtomicMinMax, b->shaderSharedFloat64AtomicMinMax},
          {false, b->shaderImageFloat32AtomicMinMax, false}}}};
}

bool gml_floats_suffice(const gml_float_support *has, const gml_float_support *needs, gml_error *error) {
    static const char *const modes[] = {"preserving denormals", "flushing denormals",
                                        "preserving signed zeros, infinities and NaNs", "rounding to nearest even",
                                        "rounding toward zero"};
    static const char *const kinds[] = {"loads, stores and exchanges", "addition", "minimum and maximum"};
    static const char *const places[] = {"buffers", "shared memory", "images"};
    for (size_t width = 0; width < GML_FLOAT_WIDTH_COUNT; width++) {
        for (size_t mode = 0; mode < GML_FLOAT_MODE_COUNT; mode++)
            if (needs->modes[mode][width] && !has->modes[mode][width])
                return GML_UNSUPPORTED(error, "the device lacks %s for %d-bit floats", modes[mode], 16 << width);
        for (size_t kind = 0; kind < GML_ATOMIC_KIND_COUNT; kind++)
            for (size_t place = 0; place < GML_ATOMIC_PLACE_COUNT; place++)
                if (needs->atomics[kind][place][width] && !has->atomics[kind][place][width])
                    return GML_UNSUPPORTED(error, "the device lacks atomic float %s for %d bits in %s", kinds[kind],
                                           16 << width, places[place]);
    }
    return true;
}
