// The buffers of every probe, as floats and as their bits.
#include "probes.h"
#define WORKGROUP GML_PROBE_TERMS
#include "common.glsl"
#include "random.h"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Operands { float x[]; };
layout(binding = 0) readonly buffer OperandBits { uint words[]; };
layout(binding = 1) buffer Results { float results[]; };
layout(binding = 1) buffer ResultBits { uint result_words[]; };
