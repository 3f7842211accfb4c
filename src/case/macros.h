/* The macros that a dispatch's shader is compiled with. */
#pragma once

#include "case/case.h"

/* The dispatch's own over the point's. Of the point's, a shader gets those in UPPER_CASE, and a user's shader every
   define. They live in the arena. */
gml_params gml_dispatch_macros(gml_arena *arena, const gml_point *point, const gml_dispatch_desc *dispatch);
/* The same as #define lines. Release `data` with free(). */
gml_text gml_macro_lines(const gml_point *point, const gml_dispatch_desc *dispatch);

/* The #define lines that common.glsl needs, apart from SUBGROUP_SIZE. */
const char *gml_device_macros(gml_arena *arena, const gml_device *device);

/* Adds one, unless the list has one of that name. The name of "load(b,i)" is "load". */
void gml_macro_add(gml_arena *arena, gml_params *macros, gml_param macro);
/* The word for which a macro NAME_word is defined too, since the preprocessor cannot compare words; else NULL. */
const char *gml_macro_word(const gml_param *macro);
/* Those lines, with each value such as 64.0 written as 64. They live in the arena. */
const char *gml_whole_floats_as_integers(gml_arena *arena, const char *lines);
