// The camera, the material and the lists of the light assignment, for both C and GLSL.
#ifndef GML_LIGHTS_H
#define GML_LIGHTS_H

// The ray through a pixel is (slope x, slope y, GML_FOCAL), with whole slopes. The view is 90 degrees wide.
#define GML_FOCAL 1024
#define GML_SLOPE(pixel, pixels, width) ((2 * (pixel) + 1) * GML_FOCAL / (width) - (pixels) * GML_FOCAL / (width))

// Depths lie in [GML_NEAR, GML_FAR), which GML_SLICES slices span at four an octave.
#define GML_NEAR 32
#define GML_FAR 8192
#define GML_SLICES 32

// Depth bins are even, and no more than the smallest workgroup has threads.
#define GML_BINS 128

// Less half of a float's bits, this gives the bits of 2^20 over its square root, within 4%.
#define GML_INVERSE_ROOT 0x693759dfU
// The highlight is a cosine squared this often. Ambient light is in 256ths.
#define GML_SQUARINGS 5
#define GML_AMBIENT 16

// A list's length when its lights did not fit.
#define GML_OVERFLOWED 0xffffffffU

#endif
