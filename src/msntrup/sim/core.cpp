// Binds the host to one Verilated core. The build defines SHARES and RANDOM_BITS.
#include "core.h"

#include <bit>

#include "Vcore.h"

static_assert(std::endian::native == std::endian::little, "ports are accessed as bytes");

namespace {

Vcore* core;

template <typename Port>
uint8_t* bytes(Port& port) {
    return reinterpret_cast<uint8_t*>(&port);
}

}  // namespace

// Verilator asks for the time; the cores do not.
double sc_time_stamp() { return 0; }

Pins power_up(int seed) {
    constexpr int kRandomValues = 2;
    auto* context = new VerilatedContext;
    context->threads(1);
    context->randReset(kRandomValues);
    context->randSeed(seed);
    core = new Vcore(context);
    return {
        .clk = &core->clk_i,
        .rst_n = &core->rst_ni,
        .zeroize = &core->zeroize_i,
        .zeroize_done = &core->zeroize_done_o,
        .phase = &core->phase_o,
        .sk = {&core->sk_valid_i, &core->sk_ready_o, bytes(core->sk_data_i)},
        .pk = {&core->pk_valid_i, &core->pk_ready_o, bytes(core->pk_data_i)},
        .ct = {&core->ct_valid_i, &core->ct_ready_o, bytes(core->ct_data_i)},
        .ss = {&core->ss_valid_o, &core->ss_ready_i, bytes(core->ss_data_o)},
#if RANDOM_BITS > 0
        .rnd = bytes(core->rnd_i),
#else
        .rnd = nullptr,
#endif
        .shares = SHARES,
        .random_bits = RANDOM_BITS,
    };
}

void evaluate() { core->eval(); }
