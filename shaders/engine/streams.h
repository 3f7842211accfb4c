// The shapes of the engine's kernels, for both C and GLSL.
#ifndef GML_STREAMS_H
#define GML_STREAMS_H

// 16-byte vectors a thread.
#define GML_READ_VECTORS 2
#define GML_WRITE_VECTORS 1
#define GML_COPY_VECTORS 1

// For reading and writing; a copy is faster at the default size.
#define GML_WIDE_WORKGROUP(limit, fallback) ((limit) >= 512 ? 512 : (fallback))

#define GML_DIGEST_WORDS 64 // a thread

#define GML_FMA_CHAINS 16
#define GML_FMA_LENGTH 512

#endif
