/* --worker: runs one command line after another on a runner that stays alive, for the Python API.

   Requests are lines of JSON on standard input, and each gets a line on standard output. Standard error is as ever.

       {"id": 7, "arguments": ["--manifest", "m.json"], "print_to": "table.txt", "outputs": "outputs.bin"}
       {"reply": 7, "status": 0, "run": {...}, "outputs": [...]}

   docs/python.md describes the keys. The worker ends when its input does, in the middle of a command too. */
#pragma once

#include "cli/cli.h"

gml_exit gml_serve(gml_resident *resident);
