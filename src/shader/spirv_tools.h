#pragma once

/* The header defines this constant, which C, unlike C++, would export from every file that includes it. */
#define kDefaultMaxIdBound static kDefaultMaxIdBound
#include <spirv-tools/libspirv.h>
#undef kDefaultMaxIdBound
