/* Seeded random numbers, as pure functions of an index. The shaders compile the same source. */
#pragma once

#include <stdint.h>

#define GML_SHARED static inline
#define GML_UINT uint32_t
#include "../../shaders/include/random.h"
