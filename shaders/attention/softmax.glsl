// A softmax weight, and the share of a head's result that one split of the sequence gives.
#include "sizes.h"

const float NO_SCORE = -1e30;

// exp((score - peak) / sqrt(128)). Without the peak it would overflow.
#define weight_of(score, peak) exp2(((score) - (peak)) * 0.12751743)

// A split's record is the weighted sum of its values, then its peak score and the sum of its weights.
const uint RECORD_VECTORS = GML_HEAD_WIDTH / 4 + 1;
