// 32 activations of 8 bits.
struct QuantisedBlock {
    uint bytes[8];
    float scale;
};
