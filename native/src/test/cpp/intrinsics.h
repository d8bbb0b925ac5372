// CUDA's intrinsics that the kernels use. Fibers take turns only at barriers, so plain additions are atomic.
#pragma once

#include <bit>
#include <cmath>

#include "layout.cuh"

#define __ffsll __builtin_ffsll
#define __clzll __builtin_clzll
#define __fmaf_rn __builtin_fmaf
#define __float_as_uint std::bit_cast<u32, float>
#define __uint_as_float std::bit_cast<float, u32>
#define __ll2float_rn static_cast<float>

// build-double turns contraction off, so each of these rounds once.
#define __fadd_rn(one, other) ((one) + (other))
#define __fsub_rn(one, other) ((one) - (other))
#define __fmul_rn(one, other) ((one) * (other))

inline u64 __umul64hi(u64 one, u64 other) {
    return u64(static_cast<unsigned __int128>(one) * other >> 64);
}

inline u32 atomicAdd(u32* total, u32 more) {
    *total += more;
    return *total - more;
}

inline float half_to_float(u16 half) {
    u32 magnitude = u32(half & 0x7FFF) << 13;
    float value =
        (half & 0x7C00) == 0x7C00 ? __uint_as_float(magnitude | 0x7F800000) : __uint_as_float(magnitude) * 0x1p112f;
    return half & 0x8000 ? -value : value;
}
