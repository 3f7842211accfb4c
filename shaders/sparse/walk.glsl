// The sum over the entries from `i` up to `end`, `step` apart. It takes four at a time, since a thread that waited for
// each column and then for its x would leave the memory idle.
float product(uint i) { return values[i] * x[columns[i]]; }

float walk(uint i, uint end, uint step) {
    float sum = 0;
    for (; i + 3 * step < end; i += 4 * step)
        sum += product(i) + product(i + step) + product(i + 2 * step) + product(i + 3 * step);
    for (; i < end; i += step) sum += product(i);
    return sum;
}
