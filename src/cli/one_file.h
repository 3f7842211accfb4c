/* A shader in place of a manifest: see docs/one-file.md. */
#pragma once

#include "cli/options.h"
#include "cli/watch.h"

/* Infers the manifest, tells the user what it assumed or lacks, and saves it if asked. It reports its own errors. Free
   the manifest even after a failure. */
bool gml_load_one_file(gml_options *options, const char *data_dir, gml_watch *watch, gml_manifest *manifest);

/* advice.c: names the options that stand for the manifest's keys in a run's failures. */
void gml_advise_options(const gml_run *run);
