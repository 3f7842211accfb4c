#include "output/progress.h"

#include "base/numbers.h"
#include "base/os.h"

#include <math.h>

gml_progress gml_progress_create(bool wanted) { return (gml_progress){.shown = wanted && gml_os_is_terminal(stderr)}; }

void gml_progress_restart(gml_progress *progress, size_t total) {
    gml_progress_clear(progress);
    *progress = (gml_progress){progress->shown, .total = total, .start_ns = gml_os_now_ns()};
}

void gml_progress_draw(gml_progress *progress, const char *label) {
    static const char bar[] = "########################";
    const int width = (int)sizeof bar - 1;
    const size_t done = progress->done;
    const size_t total = progress->total;
    double now = gml_os_now_ns();
    if (!progress->shown || !total || now - progress->drawn_ns < 50 * GML_MS)
        return;
    gml_label left = {""};
    if (done)
        left = gml_label_format(", %.0f s left",
                                ceil((now - progress->start_ns) / 1e9 * (double)(total - done) / (double)done));
    int filled = (int)((size_t)width * done / total);
    gml_progress_clear(progress);
    progress->drawn_ns = now;
    progress->drawn_width =
        fprintf(stderr, "[%-*.*s] %zu/%zu%s  %.26s", width, filled, bar, done, total, left.text, label);
    fflush(stderr);
}

void gml_progress_clear(gml_progress *progress) {
    if (progress->drawn_width > 0)
        fprintf(stderr, "\r%*s\r", progress->drawn_width, "");
    progress->drawn_width = 0;
}
