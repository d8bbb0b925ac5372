// Reduces a batch of regions. Reducer.java is its twin, and gives the same bits.
//
// A result may be written over its source if each element stays where it is, or if one block does all the work: a
// block reads a whole tile before it writes any of it, and goes from front to back.
#pragma once

#include "top_k.cuh"

static_assert(MAX_TOP_K <= TILE_ELEMENTS);

// The values that one row gives to the result, a tile at a time.
struct Kept {
    const Reduction& job;
    const u32* picks;
    u64 row;

    __device__ static u64 place_of(u64 start, u32 i) { return start + i * THREADS + threadIdx.x; }

    __device__ u64 source() const { return job.source + row * job.columns * job.from.bytes; }

    __device__ Handful rounded(u64 start) const {
        Handful handful(source(), job.from.bytes, [&](u32 i) -> u64 {
            u64 place = place_of(start, i);
            return place >= job.kept ? NO_COLUMN : job.ranks ? picks[place] : place;
        });
#pragma unroll
        for (u32 i = 0; i < HANDFUL; i++) {
            handful.elements[i] = floats::convert(job.from, handful.elements[i], job.to, job.rounded_bits);
        }
        return handful;
    }

    __device__ void write_indices() const {
        for (u32 place = threadIdx.x; place < job.kept; place += THREADS) {
            store(job.aside + (row * job.kept + place) * sizeof(u32), picks[place]);
        }
    }

    // Returns the scale's exponent. Every thread of the block must call.
    __device__ int write_scale(Contest& contest) const {
        u64 greatest = 0;
#pragma unroll 1
        for (u64 start = 0; start < job.kept; start += TILE_ELEMENTS) {
            Handful handful = rounded(start);
#pragma unroll
            for (u32 i = 0; i < HANDFUL; i++) {
                greatest = floats::greater(greatest, floats::finite_magnitude(job.to, handful.elements[i]));
            }
        }
        int scale = floats::scale_for(job.to, contest.best_of({i64(greatest), 0}).rank);
        if (threadIdx.x == 0) {
            store(job.aside + job.indices_bytes + row * sizeof(u32), floats::scale_as_f32(scale));
        }
        return scale;
    }

    // Every thread of the block must call.
    __device__ void write_tile(u64 start, int scale) const {
        Handful handful = rounded(start);
        __syncthreads();
        u32 width = job.quantises ? 1 : job.to.bytes;
#pragma unroll
        for (u32 i = 0; i < HANDFUL; i++) {
            u64 place = place_of(start, i);
            if (place < job.kept) {
                u64 element = handful.elements[i];
                write_element(job.values + (row * job.kept + place) * width, width,
                              job.quantises ? u8(floats::quantise(job.to, element, scale)) : element);
            }
        }
    }
};

// Moves bytes to a later address, from back to front, or to one that is apart. Every thread of the block must call.
__device__ inline void move_bytes(Span from, u64 to) {
    constexpr u32 STEP = THREADS * sizeof(Quad);
#pragma unroll 1
    for (u64 end = (from.length + STEP - 1) / STEP * STEP; end > 0; end -= STEP) {
        u64 offset = end - STEP + threadIdx.x * sizeof(Quad);
        Quad quad = read_quad(from, offset);
        __syncthreads();
        write_quad({to, from.length}, offset, quad);
    }
    __syncthreads();
}

// Puts the parts of a result that was written over its source into their order, and wipes what was set aside.
__device__ inline void arrange(const Reduction& job) {
    __syncthreads();
    if (job.aside_home == job.values) {
        move_bytes({job.values, job.rows * job.kept * (job.quantises ? 1 : job.to.bytes)},
                   job.values + job.aside_bytes);
    }
    move_bytes({job.aside, job.aside_bytes}, job.aside_home);
    for (u64 offset = threadIdx.x * sizeof(Quad); offset < job.aside_bytes; offset += THREADS * sizeof(Quad)) {
        write_quad({job.aside, job.aside_bytes}, offset, {});
    }
}

__device__ inline void reduce_shares(const Reduction& job, Contest& contest, u32* picks, u64 result) {
#pragma unroll 1
    for (u64 share = blockIdx.x; share < job.rows * job.shares; share += job.blocks) {
        Kept kept{job, picks, share / job.shares};
        if (job.ranks) {
            pick_top(job, kept.source(), contest, picks);
            kept.write_indices();
        }
        int scale = job.quantises ? kept.write_scale(contest) : 0;
#pragma unroll 1
        for (u64 start = share % job.shares * TILE_ELEMENTS; start < job.kept;
             start += u64(job.shares) * TILE_ELEMENTS) {
            kept.write_tile(start, scale);
        }
    }
    if (job.aside_home != 0) {
        arrange(job);
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        store(result, job.sequence);
    }
}

// Launch with a row of blocks for each of Reduction[n], as long as the most that any of them asks for. Each job's
// sequence number goes to u64[n] at `results`.
extern "C" __global__ void __launch_bounds__(THREADS, 2) reduce(u64 jobs, u64 results) {
    __shared__ Reduction job;
    __shared__ Contest contest;
    __shared__ u32 picks[MAX_TOP_K];

    fetch(job, jobs + blockIdx.y * sizeof(Reduction));
    if (blockIdx.x < job.blocks) {
        reduce_shares(job, contest, picks, results + blockIdx.y * sizeof(u64));
    }
    wipe_shared(job, contest, picks);
}
