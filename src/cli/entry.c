#include "cli/entry.h"

#include "cli/process.h"
#include "cli/worker.h"

#include <string.h>

gml_exit gml_main(int argc, char **argv, gml_seams seams) {
    gml_use_utf8_console();
    gml_resident *resident = gml_resident_create(seams);
    bool is_worker = argc == 2 && strcmp(argv[1], "--worker") == 0;
    gml_exit status = is_worker ? gml_serve(resident) : gml_run_command(resident, &(gml_command){argc, argv});
    gml_error error;
    if (gml_resident_destroy(resident, &error) || status != GML_EXIT_DONE)
        return status;
    gml_log("error: %s", error.text);
    return GML_EXIT_FAILED;
}
