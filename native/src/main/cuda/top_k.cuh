// Finds the best values of one row with one block, reading the row once.
//
// Each thread has a stripe, every THREADS-th column, and knows the best of it. After each pick the whole block searches
// the winner's stripe for its next best. No two entries are equal, so the order of threads cannot change the result.
#pragma once

#include "elements.cuh"
#include "floats.cuh"

struct Entry {
    i64 rank;
    u32 column;

    __device__ bool beats(const Entry& other) const {
        return rank > other.rank || (rank == other.rank && column < other.column);
    }
};

constexpr u32 NOBODY = ~0u;
constexpr u32 HEATS = 16;

struct Contest {
    Entry entries[THREADS];
    Entry heats[HEATS];

    // Returns the best of every thread's entry. Every thread of the block must call.
    __device__ Entry best_of(Entry mine) {
        entries[threadIdx.x] = mine;
        __syncthreads();
        if (threadIdx.x < HEATS) {
            heats[threadIdx.x] = best_among(entries + threadIdx.x, THREADS / HEATS, HEATS);
        }
        __syncthreads();
        return best_among(heats, HEATS, 1);
    }

    __device__ static Entry best_among(const Entry* first, u32 count, u32 stride) {
        Entry best = *first;
#pragma unroll 1
        for (u32 i = 1; i < count; i++) {
            Entry other = first[i * stride];
            if (other.beats(best)) {
                best = other;
            }
        }
        return best;
    }
};

// Returns the best rounded value that `bound` beats, among the columns from `first` that are `stride` apart.
__device__ inline Entry best_below(const Reduction& job, u64 row, u64 first, u64 stride, Entry bound) {
    Format from = job.from;
    Format to = job.to;
    u64 window = job.window;
    Entry best{floats::NAN_RANK, NOBODY};
    i64 best_exact = floats::NAN_RANK;
#pragma unroll 1
    for (u64 start = first; start < window; start += HANDFUL * stride) {
        auto column_of = [=](u32 i) { return start + i * stride < window ? start + i * stride : NO_COLUMN; };
        Handful handful(row, from.bytes, column_of);
#pragma unroll
        for (u32 i = 0; i < HANDFUL; i++) {
            // Rounding keeps order, so a later value that is no greater than the best need not be rounded.
            i64 exact = floats::rank_of(from, handful.elements[i]);
            if (column_of(i) == NO_COLUMN || (exact <= best_exact && best.column != NOBODY)) {
                continue;
            }
            u64 rounded = floats::convert(from, handful.elements[i], to, job.rounded_bits);
            Entry entry{floats::rank_of(to, rounded), u32(column_of(i))};
            if (bound.beats(entry) && entry.beats(best)) {
                best = entry;
                best_exact = exact;
            }
        }
    }
    return best;
}

// Leaves the columns of a row's best values in `picks`, the best first. Every thread of the block must call.
__device__ inline void pick_top(const Reduction& job, u64 row, Contest& contest, u32* picks) {
    Entry winner{~floats::NAN_RANK, 0};
    Entry mine{};
#pragma unroll 1
    for (u32 place = 0; place < job.kept; place++) {
        u32 stripe = winner.column % THREADS;
        u64 first = place == 0 ? threadIdx.x : stripe + threadIdx.x * THREADS;
        Entry found = best_below(job, row, first, place == 0 ? THREADS : THREADS * THREADS, winner);
        if (place > 0) {
            found = contest.best_of(found);
        }
        if (place == 0 || threadIdx.x == stripe) {
            mine = found;
        }
        winner = contest.best_of(mine);
        if (threadIdx.x == 0) {
            picks[place] = winner.column;
        }
    }
    __syncthreads();
}
