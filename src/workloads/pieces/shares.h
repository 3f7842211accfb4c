/* Host work that is cut into a fixed number of shares, so that each can keep a result of its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a share of [0, count) starts, and the one before it ends. */
static inline size_t gml_share_start(size_t share, size_t shares, size_t count) {
    return (size_t)((uint64_t)share * count / shares);
}

/* The lowest index that does not pass, or `count`. Calls `passes` on several threads, at most once for each index. */
size_t gml_first_failure(size_t count, bool (*passes)(const void *context, size_t index), const void *context);
