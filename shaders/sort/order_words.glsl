// Sorts the words in `staged`, quickly if none is far from its place. Each thread owns PER_THREAD neighbouring words.
// That is an odd number, so the lanes of a subgroup are in different banks. ~0u pads the array.
const uint REACH = PER_THREAD > 16 ? 8 : PER_THREAD > 8 ? 4 : 2; // of the merge between two threads' words
const uint LEVELS = 5;                                           // of a network for up to 32 words

shared uint staged[CAPACITY + REACH + 1];
shared uint out_of_reach;

uint own[PER_THREAD];

// The levels from `first_level` on of Batcher's odd-even merge sort. All its indices are constants.
void run_network(uint words, uint first_level) {
    [[unroll]] for (uint level = 0; level < LEVELS; level++)
        [[unroll]] for (uint halving = 0; halving < LEVELS; halving++) {
            uint gap = 1u << level >> halving;
            if (level < first_level || gap == 0) continue;
            [[unroll]] for (uint i = 0; i < PER_THREAD; i++) {
                uint j = min(i + gap, PER_THREAD - 1), low = min(own[i], own[j]), high = max(own[i], own[j]);
                if (i + gap < words && (i ^ j) >> level < 2 && ((i & gap) == 0) == (halving == 0)) {
                    own[i] = low;
                    own[j] = high;
                }
            }
        }
}

// Merges the last words of a thread with the first of the next, unless more than REACH of either would have to move.
void merge_with_next(uint first) {
    uint last = own[PER_THREAD - 1], last_to_stay = own[PER_THREAD - 1 - REACH];
    [[unroll]] for (uint i = 0; i < REACH; i++) own[i] = own[PER_THREAD - REACH + i];
    [[unroll]] for (uint i = 0; i < REACH; i++) own[REACH + i] = staged[first + PER_THREAD + i];
    if (last_to_stay <= own[REACH] && last <= staged[first + PER_THREAD + REACH]) run_network(2 * REACH, findMSB(REACH));
    else atomicOr(out_of_reach, 1);
    [[unroll]] for (uint i = 0; i < 2 * REACH; i++) staged[first + PER_THREAD - REACH + i] = own[i];
}

// A merge sort of the threads' sorted runs. A binary search finds where each thread's share of a merge starts.
void merge_runs(uint thread, uint count) {
    uint first = thread * PER_THREAD;
    for (uint threads = 1; threads * PER_THREAD < count; threads *= 2) {
        uint a = (thread & ~(2 * threads - 1)) * PER_THREAD, a_end = min(a + threads * PER_THREAD, CAPACITY);
        uint b_end = min(a_end + threads * PER_THREAD, CAPACITY), before = first - a;
        bool merges = staged[a_end - 1] > staged[a_end];
        if (merges) {
            uint from_a = before - min(before, b_end - a_end), most = min(before, a_end - a);
            while (from_a < most) {
                uint middle = (from_a + most) / 2;
                if (staged[a + middle] <= staged[a_end + before - 1 - middle]) from_a = middle + 1;
                else most = middle;
            }
            uint b = a_end + before - from_a;
            a += from_a;
            uint next_a = staged[a], next_b = staged[b];
            [[unroll]] for (uint i = 0; i < PER_THREAD; i++) {
                bool takes_a = b >= b_end || (a < a_end && next_a <= next_b);
                own[i] = takes_a ? next_a : next_b;
                uint next = staged[takes_a ? ++a : ++b];
                next_a = takes_a ? next : next_a;
                next_b = takes_a ? next_b : next;
            }
        }
        barrier();
        if (merges) [[unroll]] for (uint i = 0; i < PER_THREAD; i++) staged[first + i] = own[i];
        barrier();
    }
}

// Before the barrier that precedes order_words.
void prepare_to_order(uint thread) {
    if (thread <= REACH) staged[CAPACITY + thread] = ~0u;
    if (thread == 0) out_of_reach = 0;
}

// Ends with a barrier. Gives false if it took the merge sort.
bool order_words(uint thread, uint count) {
    uint first = thread * PER_THREAD;
    if (first < count) {
        [[unroll]] for (uint i = 0; i < PER_THREAD; i++) own[i] = staged[first + i];
        run_network(PER_THREAD, 0);
        [[unroll]] for (uint i = 0; i < PER_THREAD - REACH; i++) staged[first + i] = own[i];
    }
    barrier();
    if (first < count) merge_with_next(first);
    barrier();
    if (out_of_reach == 0) return true;
    merge_runs(thread, count);
    return false;
}
