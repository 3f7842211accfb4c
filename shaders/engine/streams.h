// The shapes of the engine's kernels, for both C and GLSL.
#ifndef GML_STREAMS_H
#define GML_STREAMS_H

// 16-byte vectors a thread.
#define GML_READ_VECTORS 4
#define GML_WRITE_VECTORS 1
#define GML_COPY_VECTORS 1

#define GML_DIGEST_WORDS 64 // a thread

#define GML_FMA_CHAINS 16
#define GML_FMA_LENGTH 512

#endif
