/* f16 inputs by the hundred million, for which gml_scalar_write is too slow. */
#pragma once

#include <stdint.h>
#include <string.h>

/* The f16 of a float that is one exactly: 0, or from 2^-14 to 65504 with at most 11 significant bits. */
static inline uint16_t gml_exact_half(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t magnitude = (bits & 0x7fffffffU) >> 13;
    return (uint16_t)((bits >> 16 & 0x8000U) | (magnitude ? magnitude - ((127U - 15U) << 10) : 0));
}
