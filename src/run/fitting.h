/* Chooses a shape for each tuned kernel of some cases, from the candidates that they list (case/candidates.h).

   A candidate that the device cannot run, or that its driver says spills, is dropped. The first of the rest stands,
   unless another is verified and clearly faster. Under the clock guard that is timed once for middling and once for
   large data, and then remembered (shape_cache.h). Cases with the same kernel and the same candidates share the choice.
 */
#pragma once

#include "run/runner.h"

/* Sets the `picks` of each case's point. Call it after gml_runner_compile, while the runner holds no case. */
void gml_fit_kernels(gml_runner *runner, gml_result *const *results, size_t count);
