/* Distributions ship volk as source. */
#define VOLK_IMPLEMENTATION
#include <volk.h>
