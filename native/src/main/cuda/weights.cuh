// The arithmetic of sampling. Weights.java, Rank.java and Philox.java are the twins of this file, and say more.
//
// Every floating-point step is an intrinsic with its own rounding, which no compiler may fuse with another.
#pragma once

#include "floats.cuh"

namespace weights {

constexpr int BITS = 40;
constexpr int PART_BITS = BITS / 2;
constexpr int LOG_BITS = 30;
constexpr float LOG2_E = 0x1.715476p0f;
constexpr float LN_2 = 0x1.62e430p-1f;
constexpr float LOWEST = -0x1.fffffep127f;
constexpr u32 PLUS_INFINITY = 0x7F800000;
constexpr u32 MINUS_INFINITY = 0xFF800000;

constexpr u32 TOKEN_BITS = 18;
constexpr u32 TOKEN_MASK = (1 << TOKEN_BITS) - 1;

// No token has a rank of 0, and none that is not masked has less than this.
constexpr u64 LEAST_RANK = 0x00800000ull << TOKEN_BITS;

__device__ inline u64 rank_of(float logit, u32 token) {
    u32 bits = __float_as_uint(logit);
    u32 key = bits > 0x80000000 ? ~bits : bits | 0x80000000;  // The two zeros are one value.
    return u64(key) << TOKEN_BITS | (TOKEN_MASK - token);
}

__device__ inline u32 token_of(u64 rank) {
    return TOKEN_MASK - (u32(rank) & TOKEN_MASK);
}

__device__ inline float logit_of(u64 rank) {
    u32 key = u32(rank >> TOKEN_BITS);
    return __uint_as_float(key >= 0x80000000 ? key & 0x7FFFFFFF : ~key);
}

// A sum of up to 2047 weights, in two parts, since many GPUs are slow to convert a float to 64 bits.
struct Parts {
    int upper = 0;
    int lower = 0;

    __device__ void add(float logit, float max, float scale) {
        constexpr float MAX_HALVINGS = 42;
        constexpr float ROUNDER = 0x1.8p23f;
        constexpr float UPPER = 0x1p3f;
        constexpr float LOWER = 0x1.8p-17f;
        float halvings = fminf(__fmul_rn(__fsub_rn(max, logit), scale), MAX_HALVINGS);
        float rounded = __fsub_rn(ROUNDER, halvings);
        float x = __fsub_rn(__fsub_rn(ROUNDER, rounded), halvings);
        float power = __fmaf_rn(0x1.430912p-13f, x, 0x1.5d87fep-10f);
        power = __fmaf_rn(__fmaf_rn(power, x, 0x1.3b2ab6p-7f), x, 0x1.c6b08ep-5f);
        power = __fmaf_rn(__fmaf_rn(__fmaf_rn(power, x, 0x1.ebfbe0p-3f), x, LN_2), x, 1.0f);
        float probability = __uint_as_float(__float_as_uint(power) + (__float_as_uint(rounded) << 23));
        float coarse = __fadd_rn(probability, UPPER);
        float fine = __fadd_rn(__fsub_rn(probability, __fsub_rn(coarse, UPPER)), LOWER);
        upper += int(__float_as_uint(coarse) - __float_as_uint(UPPER));
        lower += int(__float_as_uint(fine) - __float_as_uint(LOWER));
    }

    __device__ u64 weight() const { return (u64(u32(upper)) << PART_BITS) + u64(i64(lower)); }
};

__device__ inline u64 of(float logit, float max, float scale) {
    Parts parts;
    parts.add(logit, max, scale);
    return parts.weight();
}

// The natural logarithm of a row's total weight over that of its best token.
__device__ inline float log_of(u64 total) {
    int zeros = __clzll(total | (total == 0));
    i64 log2 = 63 - zeros - BITS;
    u64 significand = total << zeros >> 32;
#pragma unroll 1
    for (int bit = 0; bit < LOG_BITS; bit++) {
        u64 square = significand * significand;
        u32 carry = u32(square >> 63);
        log2 = 2 * log2 + carry;
        significand = square >> (31 + carry);
    }
    return __fmul_rn(__ll2float_rn(log2), LN_2 / (1 << LOG_BITS));
}

// A log probability as the bits of an F32, rounded as a reduction rounds.
__device__ inline u32 logprob_of(u64 rank, float max, float log_total, int mantissa_bits) {
    if (rank < LEAST_RANK) {
        return MINUS_INFINITY;
    }
    Format f32{PLUS_INFINITY - 1, PLUS_INFINITY, 0x7FC00000, sizeof(float), 23, 127};
    float logprob = fmaxf(__fsub_rn(__fsub_rn(logit_of(rank), max), log_total), LOWEST);
    return u32(floats::convert(f32, __float_as_uint(logprob), f32, mantissa_bits));
}

// Philox4x32-10.
__device__ inline u64 random(u64 seed, u32 position) {
    u32 key[2] = {u32(seed), u32(seed >> 32)};
    u32 a = position, b = 0, c = 0, d = 0;
#pragma unroll
    for (u32 round = 0; round < 10; round++) {
        u64 first = 0xD2511F53ull * a;
        u64 second = 0xCD9E8D57ull * c;
        a = u32(second >> 32) ^ b ^ key[0];
        b = u32(second);
        c = u32(first >> 32) ^ d ^ key[1];
        d = u32(first);
        key[0] += 0x9E3779B9;
        key[1] += 0xBB67AE85;
    }
    return u64(b) << 32 | a;
}

}  // namespace weights
