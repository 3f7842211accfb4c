#include "cli/entry.h"

int main(int argc, char **argv) { return (int)gml_main(argc, argv, (gml_seams){0}); }
