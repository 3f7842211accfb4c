// Repeats a statement in the source itself. A loop would do, but inside one, even an unrolled one, NVIDIA's compiler
// masks each ballot with the lanes that are still in the loop, which nearly doubles the ballot's cost.
#define TIMES_1(X, i) X((i))
#define TIMES_2(X, i) TIMES_1(X, i) TIMES_1(X, i + 1)
#define TIMES_4(X, i) TIMES_2(X, i) TIMES_2(X, i + 2)
#define TIMES_8(X, i) TIMES_4(X, i) TIMES_4(X, i + 4)
#define TIMES_16(X, i) TIMES_8(X, i) TIMES_8(X, i + 8)
#define TIMES_32(X, i) TIMES_16(X, i) TIMES_16(X, i + 16)

#if PER_THREAD & 32
#define ROWS_32(X) TIMES_32(X, (PER_THREAD & 0))
#else
#define ROWS_32(X)
#endif
#if PER_THREAD & 16
#define ROWS_16(X) TIMES_16(X, (PER_THREAD & 32))
#else
#define ROWS_16(X)
#endif
#if PER_THREAD & 8
#define ROWS_8(X) TIMES_8(X, (PER_THREAD & 48))
#else
#define ROWS_8(X)
#endif
#if PER_THREAD & 4
#define ROWS_4(X) TIMES_4(X, (PER_THREAD & 56))
#else
#define ROWS_4(X)
#endif
#if PER_THREAD & 2
#define ROWS_2(X) TIMES_2(X, (PER_THREAD & 60))
#else
#define ROWS_2(X)
#endif
#if PER_THREAD & 1
#define ROWS_1(X) TIMES_1(X, (PER_THREAD & 62))
#else
#define ROWS_1(X)
#endif

// X(0) to X(PER_THREAD - 1), for a PER_THREAD below 64.
#define FOR_EACH_ROW(X) ROWS_32(X) ROWS_16(X) ROWS_8(X) ROWS_4(X) ROWS_2(X) ROWS_1(X)
