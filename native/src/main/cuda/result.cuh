// From the root of an act's tree to what the host may learn of it.
#pragma once

#include "layout.cuh"

constexpr int NO_PRECISION = -1;

// The fraction width less the trailing zeros of the OR of all mantissas.
__device__ inline int mantissa_bits(u64 ones, u32 element_bits, u32 fraction_bits) {
    if (fraction_bits == 0) {
        return NO_PRECISION;
    }
#pragma unroll
    for (u32 half = 32; half >= 8; half /= 2) {
        ones |= half >= element_bits ? ones >> half : 0;
    }
    u64 fraction = ones & ((1ull << fraction_bits) - 1);
    return fraction == 0 ? 0 : int(fraction_bits) + 1 - __ffsll(fraction);
}

__device__ inline Result result_of(const Job& job, const Node& root) {
    int bits = mantissa_bits(root.ones, job.element_bits, job.fraction_bits) + int(job.added_bits);
    Result result{job.sequence, {}, bits, 0};
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
        result.digest[i] = root.chaining[i];
    }
    return result;
}

template <typename Expectation>
__device__ inline bool is_expected(const Expectation& job, const Result& result) {
    u32 difference = result.mantissa_bits ^ job.expected_mantissa_bits;
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
        difference |= result.digest[i] ^ job.expected_digest[i];
    }
    return difference == 0;
}
