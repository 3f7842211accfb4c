// The 2D filters. Both are separable: the blur weighs by a tent along each axis, and each of Sobel's two gradients by a
// slope along one axis and a tent along the other. Pixels are 32-bit words and sums wrap, so every order is exact.

uint tent(int offset) { return uint(RADIUS + 1 - abs(offset)); }

// What one row contributes, and what all rows add up to: one sum for the blur, two for Sobel.
#ifdef FILTER_sobel
#define Sums uvec2
Sums weights_along_x(int dx) { return Sums(dx, tent(dx)); }
Sums weights_along_y(int dy) { return Sums(tent(dy), dy); }
uint finish(Sums sums) { return uint(abs(int(sums.x))) + uint(abs(int(sums.y))); }
#else
#define Sums uint
Sums weights_along_x(int dx) { return tent(dx); }
Sums weights_along_y(int dy) { return tent(dy); }
uint finish(Sums sums) { return sums; }
#endif

#define FOR_EACH_TAP(offset) [[unroll]] for (int offset = -RADIUS; offset <= RADIUS; offset++)

// Each shader says where the pixel at an offset from its thread's own comes from.
uint pixel(int dx, int dy);

Sums filter_row(int dy) {
    Sums sums = Sums(0);
    FOR_EACH_TAP(dx) sums += weights_along_x(dx) * pixel(dx, dy);
    return sums;
}

uint filter_window() {
    Sums sums = Sums(0);
    FOR_EACH_TAP(dy) sums += weights_along_y(dy) * filter_row(dy);
    return finish(sums);
}

ivec3 own_pixel() { return ivec3(gl_GlobalInvocationID.xy, 0); }
