// The online softmax of online_split.comp, with no barrier and no shared memory in its loop. A team of LANES lanes
// reads a key side by side, 16 bytes each, and keeps its columns of the four queries and of their sums in registers. A
// step takes LANES / 4 tokens, which makes one score for each lane once shuffles have added up the columns. The next
// step's loads start as soon as their registers are free. The workgroups take turns along the sequence, so that
// together they sweep through memory from one end to the other.
#version 450
#if !IN_REGISTERS // for a GPU with too few of them
#include "online_split.comp"
#else
#extension GL_KHR_shader_subgroup_shuffle : require
#include "cache.glsl"

layout(binding = 1) readonly buffer Keys { uvec4 keys[]; };
layout(binding = 2) readonly buffer Values { uvec4 values[]; };
layout(binding = 3) writeonly buffer Records { vec4 records[]; };

const uint TEAMS = WORKGROUP / LANES, STEP_TOKENS = LANES / 4;
const uint VECTORS = GML_HEAD_VECTORS / LANES, PARTS = 2 * VECTORS; // of a lane: 16 bytes of f16s; vec4s

uint head, lane;

// Slot s of a lane's arrays is for query head s ^ lane % 4, so that partners swap the same slots without selecting.
vec4 query[4][PARTS], sums[4][PARTS];
// For query head lane % 4. The total has only this lane's tokens.
float peak = NO_SCORE, total = 0;

uint places[STEP_TOKENS];
uvec4 key[STEP_TOKENS][VECTORS], value[STEP_TOKENS][VECTORS];

// Past the end it finds the last token again, which then gets no weight.
void find_tokens(uint first) {
    [[unroll]] for (uint t = 0; t < STEP_TOKENS; t++) places[t] = cache_index(head, min(first + t, tokens - 1), lane);
}

#define LOAD(to, from)                                                                                                 \
    [[unroll]] for (uint t = 0; t < STEP_TOKENS; t++) [[unroll]] for (uint v = 0; v < VECTORS; v++)                    \
        to[t][v] = from[places[t] + v * LANES * VECTOR_STRIDE]

// Of token lane / 4 and query head lane % 4.
float own_score() {
    float scores[STEP_TOKENS];
    [[unroll]] for (uint t = 0; t < STEP_TOKENS; t++) {
        vec4 dots = vec4(0);
        [[unroll]] for (uint p = 0; p < PARTS; p++) {
            vec4 k = floats_of(key[t][p / 2], p % 2);
            [[unroll]] for (uint i = 0; i < 16; i++) dots[i % 4] = fma(k[i / 4], query[i % 4][p][i / 4], dots[i % 4]);
        }
        dots.xy += subgroupShuffleXor(dots.zw, 2);
        scores[t] = dots.x + subgroupShuffleXor(dots.y, 1);
    }
    [[unroll]] for (uint kept = STEP_TOKENS / 2; kept > 0; kept /= 2) {
        bool upper = (lane & 4 * kept) != 0;
        [[unroll]] for (uint t = 0; t < kept; t++) {
            float low = scores[t], high = scores[t + kept];
            scores[t] = (upper ? high : low) + subgroupShuffleXor(upper ? low : high, 4 * kept);
        }
    }
    return scores[0];
}

void raise_peak(float new_peak) {
    float shrink = weight_of(peak, new_peak);
    peak = new_peak;
    total *= shrink;
    [[unroll]] for (uint s = 0; s < 4; s++) {
        float factor = s == 0 ? shrink : subgroupShuffleXor(shrink, s);
        [[unroll]] for (uint p = 0; p < PARTS; p++) sums[s][p] *= factor;
    }
}

void add_values(float score, bool counts) {
    float highest = max(peak, score);
    [[unroll]] for (uint mask = 4; mask < LANES; mask *= 2) highest = max(highest, subgroupShuffleXor(highest, mask));
    raise_peak(highest);
    float weight = counts ? weight_of(score, peak) : 0;
    total += weight;
    [[unroll]] for (uint t = 0; t < STEP_TOKENS; t++) {
        float of_token = subgroupShuffle(weight, gl_SubgroupInvocationID & ~(LANES - 4) | 4 * t);
        [[unroll]] for (uint s = 0; s < 4; s++) {
            float w = s == 0 ? of_token : subgroupShuffleXor(of_token, s);
            [[unroll]] for (uint p = 0; p < PARTS; p++)
                sums[s][p] = fma(vec4(w), floats_of(value[t][p / 2], p % 2), sums[s][p]);
        }
    }
}

shared float team_peaks[TEAMS][4], team_totals[TEAMS][4];
shared vec4 team_sums[TEAMS][PARTS][LANES];

void store_records(uint split, uint thread) {
    uint team = thread / LANES;
    if (lane < 4) team_peaks[team][lane] = peak;
    barrier();
    float highest = peak;
    [[unroll]] for (uint i = 0; i < TEAMS; i++) highest = max(highest, team_peaks[i][lane % 4]);
    raise_peak(highest);
    [[unroll]] for (uint mask = 4; mask < LANES; mask *= 2) total += subgroupShuffleXor(total, mask);
    if (lane < 4) team_totals[team][lane] = total;
    [[unroll]] for (uint s = 0; s < 4; s++) {
        if (s > 0) barrier();
        [[unroll]] for (uint p = 0; p < PARTS; p++) team_sums[team][p][lane] = sums[s][p];
        barrier();
        if (team < PARTS) {
            vec4 sum = vec4(0);
            [[unroll]] for (uint i = 0; i < TEAMS; i++) sum += team_sums[i][team][lane];
            uint record = ((4 * head + (s ^ lane % 4)) * splits + split) * RECORD_VECTORS;
            records[record + 2 * (team / 2 * LANES + lane) + team % 2] = sum;
        }
    }
    if (thread < 4) {
        total = 0;
        [[unroll]] for (uint i = 0; i < TEAMS; i++) total += team_totals[i][thread];
        records[((4 * head + thread) * splits + split + 1) * RECORD_VECTORS - 1] = vec4(peak, total, 0, 0);
    }
}

void main() {
    uint split = group_index() / GML_KV_HEADS, thread = gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID;
    if (split >= splits) return;
    head = group_index() % GML_KV_HEADS;
    lane = thread % LANES;
    uint start = split * TEAMS * STEP_TOKENS, stride = splits * TEAMS * STEP_TOKENS;
    uint offset = thread / LANES * STEP_TOKENS;
    find_tokens(start + offset);
    LOAD(key, keys);
    LOAD(value, values);
    find_tokens(start + offset + stride);
    [[unroll]] for (uint s = 0; s < 4; s++)
        [[unroll]] for (uint p = 0; p < PARTS; p++) {
            uint query_head = 4 * head + (s ^ lane % 4);
            query[s][p] = floats_of(queries[query_head * GML_HEAD_VECTORS + p / 2 * LANES + lane], p % 2);
            sums[s][p] = vec4(0);
        }
    [[dont_unroll]] for (; start < tokens; start += stride) {
        float score = own_score();
        LOAD(key, keys);
        add_values(score, start + offset + lane / 4 < tokens);
        LOAD(value, values);
        find_tokens(start + offset + 2 * stride);
    }
    store_records(split, thread);
}
#endif
