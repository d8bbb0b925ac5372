// One row of logits, which a block reads together.
#pragma once

#include "memory.cuh"
#include "weights.cuh"

#ifdef __CUDACC__
__device__ inline float half_to_float(u16 half) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
}
#endif

// The row is cut into quads on the memory's own 16-byte boundaries, and neighbouring threads read neighbouring quads.
// Nothing outside the row is read: the first and last quads are filled up with minus infinity.
struct LogitRow {
    static constexpr u32 QUADS_IN_FLIGHT = 4;

    u64 address;
    u64 stride;
    u32 columns;
    u32 type;
    u32 per_quad;
    bool dense;
    u32 skew;  // How many places of the first quad lie before the row.
    u32 quads;

    __device__ LogitRow(const SampleStep& step, u32 row)
        : address(step.logits + row * step.row_stride),
          stride(step.column_stride),
          columns(step.columns),
          type(step.type),
          per_quad(type == LOGITS_F32 ? 4 : 8),
          dense(stride * per_quad == sizeof(Quad)),
          skew(dense ? u32(address % sizeof(Quad)) * per_quad / u32(sizeof(Quad)) : 0),
          quads((columns + skew + per_quad - 1) / per_quad) {}

    __device__ float widened(u32 half) const {
        return type == LOGITS_F16 ? half_to_float(u16(half)) : __uint_as_float(half << 16);
    }

    // A column before the row has wrapped round, and so is past its end.
    __device__ u32 single_at(u32 column) const {
        return column < columns ? load<u32>(address + column * stride) : weights::MINUS_INFINITY;
    }

    __device__ u32 half_at(u32 column) const {
        return column < columns ? load<u16>(address + column * stride) : type == LOGITS_F16 ? 0xFC00 : 0xFF80;
    }

    __device__ float at(u32 column) const {
        return type == LOGITS_F32 ? __uint_as_float(single_at(column)) : widened(half_at(column));
    }

    __device__ Quad quad_at(u32 index) const {
        u32 first = index * per_quad - skew;
        if (dense && first < columns && columns - first >= per_quad) {
            return load<Quad>(address + first * stride);
        }
        if (type == LOGITS_F32) {
            return {single_at(first), single_at(first + 1), single_at(first + 2), single_at(first + 3)};
        }
        auto pair_at = [&](u32 column) { return half_at(column) | half_at(column + 1) << 16; };
        return {pair_at(first), pair_at(first + 2), pair_at(first + 4), pair_at(first + 6)};
    }

    // Gives `visit` this thread's logits and their columns, in rising order of column: 1,032 of them at most.
    template <typename Visit>
    __device__ void scan(Visit visit) const {
#pragma unroll 1
        for (u32 start = threadIdx.x; start < quads; start += QUADS_IN_FLIGHT * THREADS) {
            Quad read[QUADS_IN_FLIGHT];
#pragma unroll
            for (u32 i = 0; i < QUADS_IN_FLIGHT; i++) {
                read[i] = start + i * THREADS < quads ? quad_at(start + i * THREADS) : Quad{};
            }
#pragma unroll
            for (u32 i = 0; i < QUADS_IN_FLIGHT; i++) {
                if (start + i * THREADS < quads) {
                    unpack(read[i], (start + i * THREADS) * per_quad - skew, visit);
                }
            }
        }
    }

    template <typename Visit>
    __device__ void unpack(Quad quad, u32 first, Visit& visit) const {
        bool single = type == LOGITS_F32;
        visit(single ? __uint_as_float(quad.x) : widened(quad.x), first);
        visit(single ? __uint_as_float(quad.y) : widened(quad.x >> 16), first + 1);
        visit(single ? __uint_as_float(quad.z) : widened(quad.y), first + 2);
        visit(single ? __uint_as_float(quad.w) : widened(quad.y >> 16), first + 3);
        if (!single) {
            visit(widened(quad.z), first + 4);
            visit(widened(quad.z >> 16), first + 5);
            visit(widened(quad.w), first + 6);
            visit(widened(quad.w >> 16), first + 7);
        }
    }
};
