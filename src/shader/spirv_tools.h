#pragma once

/* Older versions of the header define a constant that C, unlike C++, exports from each file that includes it. So each
   file first gives it a name of its own. */
#define kDefaultMaxIdBound GML_OWN_NAME
#include <spirv-tools/libspirv.h>
