// The host of a simulated core: it drives the streams and checks that the core keeps their rules.
//
// Arguments: SEED STALL_CHANCE WATCHDOG_CYCLES. Each line of input is one operation, which is
// abandoned after LIMIT cycles:
//     reset|zeroize|idle LIMIT        key LIMIT SK_HEX PK_HEX        decaps LIMIT CT_HEX
// The answer is a line with "@" and a JSON object. Other lines come from the RTL.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "core.h"

namespace {

using Bytes = std::vector<uint8_t>;
constexpr size_t kSecretBytes = 32;

void require(bool holds, const char* stream, const char* fault) {
    if (!holds) throw std::runtime_error(std::string(stream) + fault);
}

// The bytes that the host has still to send on a stream.
struct Source {
    const char* name;
    Stream pins;
    int shares;
    Bytes bytes = {};
    size_t sent = 0;
    bool offering = false;

    bool empty() const { return sent == bytes.size(); }
    void fill(Bytes content) { bytes = std::move(content), sent = 0, offering = false; }
};

class Host {
  public:
    Host(uint64_t seed, double stall_chance, uint64_t watchdog)
        : random_(seed),
          stall_(stall_chance),
          watchdog_(watchdog),
          pins_(power_up(static_cast<int>(random_() % 0x7fffffff) + 1)),
          sk_{"sk", pins_.sk, pins_.shares},
          pk_{"pk", pins_.pk, 1},
          ct_{"ct", pins_.ct, 1} {
        *pins_.rst_n = 1;
        *pins_.zeroize = *pins_.sk.valid = *pins_.pk.valid = *pins_.ct.valid = *pins_.ss.ready = 0;
    }

    // The pulse meets the streams as the last operation left them.
    bool wipe(bool by_reset, uint64_t limit) {
        *(by_reset ? pins_.rst_n : pins_.zeroize) = !by_reset;
        clock();
        *pins_.rst_n = 1;
        *pins_.zeroize = 0;
        for (Source* source : {&sk_, &pk_, &ct_}) source->fill({});
        secret_bytes_due_ = 0;
        held_.clear();
        return run(limit, [&] { return *pins_.zeroize_done; });
    }

    bool idle(uint64_t cycles) {
        run(cycles, [&] { return quiet_cycles_ = 0, false; });
        return true;
    }

    bool load_key(Bytes secret_part, Bytes public_part, uint64_t limit) {
        sk_.fill(std::move(secret_part));
        pk_.fill(std::move(public_part));
        return run(limit, [&] {
            require(!sk_.sent || !*pins_.zeroize_done, "", "zeroize_done_o is high with a key in");
            require(!sk_.empty() || !*pins_.sk.ready, "sk", " is ready for too many bytes");
            require(!pk_.empty() || !*pins_.pk.ready, "pk", " is ready for too many bytes");
            return sk_.empty() && pk_.empty() && *pins_.ct.ready;
        });
    }

    bool decapsulate(Bytes ciphertext, uint64_t limit) {
        ct_.fill(std::move(ciphertext));
        secret_bytes_due_ = kSecretBytes;
        return run(limit, [&] {
            const bool ready_again = ct_.empty() && *pins_.ct.ready;
            require(!ready_again || !secret_bytes_due_, "ct", " is ready before ss has left");
            return ready_again;
        });
    }

    void report(bool finished) const {
        std::printf("@{\"finished\": %s, \"phases\": [", finished ? "true" : "false");
        for (size_t i = 0; i < phase_cycles_.size(); i++) {
            std::printf("%s%llu", i ? ", " : "", static_cast<unsigned long long>(phase_cycles_[i]));
        }
        std::printf("], \"output\": \"");
        for (uint8_t byte : output_) std::printf("%02x", byte);
        std::printf("\"}\n");
    }

    int phase() const { return *pins_.phase; }

  private:
    template <typename Done>
    bool run(uint64_t limit, Done done) {
        phase_cycles_.fill(0);
        output_.clear();
        quiet_cycles_ = 0;
        for (uint64_t cycle = 0; !done(); cycle++) {
            if (cycle == limit) return false;
            require(quiet_cycles_++ < watchdog_, "", "the core hangs");
            phase_cycles_[*pins_.phase]++;
            for (Source* source : {&sk_, &pk_, &ct_}) send(*source);
            receive();
            clock();
        }
        return true;
    }

    // A core's outputs depend on its state only, so `ready` is known before `valid` is chosen.
    void send(Source& source) {
        const Stream& stream = source.pins;
        if (!source.offering) {
            std::generate_n(stream.data, source.shares, [&] { return uint8_t(random_()); });
            source.offering = !source.empty() && !stalls();
            if (source.offering) {
                stream.data[0] = source.bytes[source.sent];
                for (int i = 1; i < source.shares; i++) stream.data[0] ^= stream.data[i];
            }
        }
        // A stream that is not ready must ignore its inputs.
        *stream.valid = source.offering || (source.empty() && !*stream.ready && stalls());
        if (source.offering && *stream.ready) {
            source.sent++;
            source.offering = false;
            quiet_cycles_ = 0;
        }
    }

    void receive() {
        const Stream& stream = pins_.ss;
        uint8_t *const first = stream.data, *const last = first + pins_.shares;
        *stream.ready = !stalls();
        if (!*stream.valid) {
            require(held_.empty(), "ss", " withdrew a byte");
            require(std::count(first, last, 0) == pins_.shares, "ss",
                    " shows data while not valid");
            return;
        }
        require(secret_bytes_due_ && ct_.empty(), "ss", " is valid out of turn");
        require(held_.empty() || held_ == Bytes(first, last), "ss", " changed while it waited");
        held_.assign(first, last);
        if (*stream.ready) {
            output_.insert(output_.end(), first, last);
            held_.clear();
            secret_bytes_due_--;
            quiet_cycles_ = 0;
        }
    }

    void clock() {
        const int bytes = (pins_.random_bits + 7) / 8;
        for (int start = 0; start < bytes; start += 8) {
            const uint64_t word = random_();
            std::memcpy(pins_.rnd + start, &word, std::min(8, bytes - start));
        }
        if (bytes) pins_.rnd[bytes - 1] >>= 8 * bytes - pins_.random_bits;
        for (uint8_t level : {0, 1}) {
            *pins_.clk = level;
            evaluate();
        }
    }

    bool stalls() { return stall_.p() > 0 && stall_(random_); }

    std::mt19937_64 random_;
    std::bernoulli_distribution stall_;
    const uint64_t watchdog_;
    const Pins pins_;
    Source sk_, pk_, ct_;
    size_t secret_bytes_due_ = 0;
    uint64_t quiet_cycles_ = 0;
    std::array<uint64_t, 16> phase_cycles_{};
    Bytes output_, held_;
};

Bytes read_hex() {
    std::string text;
    std::cin >> text;
    Bytes bytes;
    for (size_t i = 0; i < text.size(); i += 2) {
        bytes.push_back(static_cast<uint8_t>(std::stoi(text.substr(i, 2), nullptr, 16)));
    }
    return bytes;
}

bool perform(Host& host, const std::string& operation, uint64_t limit) {
    if (operation == "key") {
        Bytes secret_part = read_hex();
        return host.load_key(std::move(secret_part), read_hex(), limit);
    }
    if (operation == "decaps") return host.decapsulate(read_hex(), limit);
    if (operation == "idle") return host.idle(limit);
    return host.wipe(operation == "reset", limit);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    Host host(std::stoull(argv[1]), std::stod(argv[2]), std::stoull(argv[3]));
    std::string operation;
    for (uint64_t limit; std::cin >> operation >> limit; std::fflush(stdout)) {
        try {
            host.report(perform(host, operation, limit));
        } catch (const std::runtime_error& fault) {
            std::printf("@{\"fault\": \"%s\", \"phase\": %d}\n", fault.what(), host.phase());
        }
    }
}
