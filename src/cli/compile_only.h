/* --compile-only: builds a plan's pipelines, and shows them. */
#pragma once

#include "cli/session.h"

/* Reports its own errors. */
gml_exit gml_compile_only(const gml_session_desc *desc);
