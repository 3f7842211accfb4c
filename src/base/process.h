/* Runs another program, with no shell between. Any thread may. */
#pragma once

#include "base/arena.h"

/* The program's path in one of the folders of the PATH, else in `last_folder`, else NULL. */
const char *gml_process_find(gml_arena *arena, const char *name, const char *last_folder);

/* `arguments` start with the program's path and end with NULL. All that it prints goes to the file `log`. False if it
   could not start, or was ended by a signal. */
bool gml_process_run(const char *const *arguments, const char *log, int *status, gml_error *error);

/* A new, empty folder of this user's, for such a program's files; or NULL. */
const char *gml_temporary_folder_make(gml_arena *arena, gml_error *error);
void gml_temporary_folder_remove(const char *path); /* once it is empty again */
