// What a pass moves: keys, or with PAIRS keys and values. Pairs come and go as two arrays (FROM_APART, TO_APART),
// but lie side by side between passes.
#if PAIRS
#define Item uvec2
#else
#define Item uint
#endif

uint key_of(uint item) { return item; }
uint key_of(uvec2 item) { return item.x; }

#if IN_PLACE
layout(binding = 2) restrict buffer Items { Item in_place[]; };
Item load_item(uint i) { return in_place[i]; }
void store_item(uint i, Item item) { in_place[i] = item; }
#elif FROM_APART
layout(binding = 0) readonly restrict buffer FromKeys { uint from_keys[]; };
layout(binding = 1) readonly restrict buffer FromValues { uint from_values[]; };
Item load_item(uint i) { return Item(from_keys[i], from_values[i]); }
#else
layout(binding = 0) readonly restrict buffer From { Item from[]; };
Item load_item(uint i) { return from[i]; }
#endif

#if TO_APART
layout(binding = 2) writeonly restrict buffer ToKeys { uint to_keys[]; };
layout(binding = 3) writeonly restrict buffer ToValues { uint to_values[]; };
void store_item(uint i, Item item) {
    to_keys[i] = item.x;
    to_values[i] = item.y;
}
#elif !IN_PLACE
layout(binding = 2) writeonly restrict buffer To { Item to[]; };
void store_item(uint i, Item item) { to[i] = item; }
#endif
