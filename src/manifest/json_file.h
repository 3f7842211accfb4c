#pragma once

#include "base/arena.h"

#include <cjson/cJSON.h>

/* NULL for a file that is not JSON in UTF-8. The error gives line, column and likely cause, and leaves the name to
   the caller. Release with cJSON_Delete. */
cJSON *gml_json_read(const char *path, gml_error *error);
