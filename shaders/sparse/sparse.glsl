// The interface of every sparse kernel: y = A x, where A is a list of entries, each a column and a value.
#include "common.glsl"

#ifndef COLUMN
#define COLUMN uint
#define VALUE float
#endif

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) restrict readonly buffer X { float x[]; };
layout(binding = 1) restrict buffer Y { float y[]; };
layout(binding = 2) restrict readonly buffer Columns { COLUMN columns[]; };
layout(binding = 3) restrict readonly buffer Values { VALUE values[]; };
