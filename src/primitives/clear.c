#include "primitives/clear.h"

void gml_append_clear(gml_case *c, gml_slot slot) {
    uint32_t count = (uint32_t)(slot.bytes / 4);
    gml_dispatch(
        c, &(gml_dispatch_desc){
               "clear/words.comp", {slot}, .threads = {count}, .push = GML_BYTES(count), .only_these_macros = true});
}
