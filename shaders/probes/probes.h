// The shape of every probe, for both C and GLSL. Changing it changes the digests, so old runs no longer compare.
#ifndef GML_PROBES_H
#define GML_PROBES_H

#define GML_PROBE_RESULTS 16384
#define GML_PROBE_TERMS 64 // of a sum

#endif
