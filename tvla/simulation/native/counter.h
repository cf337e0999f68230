// Counting set bits in each lane, with a tree of carry-save adders (Harley and Seal).
#pragma once

#include <bit>

#include "word.h"

constexpr int kPack = 16;

// Adds source(first) ... source(first + 2^Level - 1) to the lowest Level planes of a bit-sliced
// number, in that order, and returns the carry.
template <int Level, class Source>
ALWAYS_INLINE Word add_words(Word* planes, int first, const Source& source) {
  if constexpr (Level == 0) {
    return source(first);
  } else {
    const Word a = add_words<Level - 1>(planes, first, source);
    const Word b = add_words<Level - 1>(planes, first + (1 << (Level - 1)), source);
    return add_bits(planes[Level - 1], a, b);
  }
}

// One count a lane, bit-sliced: plane k holds bit k of every count.
class Counter {
 public:
  void clear() {
    for (int k = height(); k--;) planes_[k] = Word{};
    bound_ = 0;
  }

  void add(const Word& word) {
    bound_++;
    ripple(0, word);
  }

  // Adds up to kPack packs of kPack words. add_pack(pack, planes) calls add_words<4> for one.
  template <class AddPack>
  ALWAYS_INLINE void add_packs(int packs, const AddPack& add_pack) {
    Word low[4] = {planes_[0], planes_[1], planes_[2], planes_[3]};
    Word carries[kPack];
    for (int pack = 0; pack < packs; pack++) carries[pack] = add_pack(pack, low);
    for (int k = 0; k < 4; k++) planes_[k] = low[k];
    bound_ += packs * kPack;
    if (packs == kPack) {
      ripple(8, add_words<4>(planes_ + 4, 0, [&](int pack) { return carries[pack]; }));
    } else {
      for (int pack = 0; pack < packs; pack++) ripple(4, carries[pack]);
    }
  }

  // Writes the counts to lanes[kLanes], unless all are zero.
  bool read(float* lanes) const {
    int used = height();
    while (used && !planes_[used - 1].any()) used--;
    if (used) spread(used, lanes);
    return used;
  }

 private:
  int height() const { return std::bit_width(bound_); }

  ALWAYS_INLINE void ripple(int first, Word carry) {
    for (int k = first, end = height(); k < end; k++) {
      const Word plane = planes_[k];
      planes_[k] = plane ^ carry;
      carry = plane & carry;
    }
  }

#if defined(__AVX512F__)
  void spread(int used, float* lanes) const {
    for (int first = 0; first < kLanes / 16; first += 16) {
      __m512 counts[16] = {};
      for (int k = 0; k < used; k++) {
        const __m512 weight = _mm512_set1_ps(float(1u << k));
        for (int i = 0; i < 16; i++) {
          __mmask16 bits;
          std::memcpy(&bits, reinterpret_cast<const char*>(planes_ + k) + 2 * (first + i), 2);
          counts[i] = _mm512_mask_add_ps(counts[i], bits, counts[i], weight);
        }
      }
      for (int i = 0; i < 16; i++) _mm512_storeu_ps(lanes + 16 * (first + i), counts[i]);
    }
  }
#else
  void spread(int used, float* lanes) const {
    constexpr int kWidth = kVectorBytes / 4;
    Vector lane_bit;
    for (int i = 0; i < kWidth; i++) lane_bit[i] = 1u << i;
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      Vector counts = {};
      for (int k = used; k--;) {
        const uint32_t bits = planes_[k].chunk(lane / 32) >> (lane % 32);
        counts += counts - Vector((lane_bit & bits) == lane_bit);
      }
      for (int i = 0; i < kWidth; i++) lanes[lane + i] = float(int32_t(counts[i]));
    }
  }
#endif

  Word planes_[32] = {};
  uint32_t bound_ = 0;  // no count is larger
};
