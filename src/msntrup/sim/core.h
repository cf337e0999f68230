// What the host sees of a Verilated core. Only core.cpp depends on the design.
#pragma once

#include <cstdint>

// A stream's data is one byte for each share.
struct Stream {
    uint8_t *valid, *ready, *data;
};

struct Pins {
    uint8_t *clk, *rst_n, *zeroize, *zeroize_done, *phase;
    Stream sk, pk, ct, ss;
    uint8_t* rnd;
    int shares, random_bits;
};

// Creates the core, with every register and RAM word random.
Pins power_up(int seed);

// Lets the core react to its inputs.
void evaluate();
