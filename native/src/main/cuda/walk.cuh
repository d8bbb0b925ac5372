// Goes down a row's tokens from the likeliest, until their number or their weight passes a limit, with one block.
//
// The first pass over the row finds each thread's best token. At least n tokens reach the nth best of those, so the
// second pass collects them as leaders, one for each thread, and sums the weights. Most walks end among the leaders.
// The others narrow a range of ranks with a histogram for each further pass, until each thread again has one token.
//
// Ranks all differ and weights are whole numbers, so the order of threads cannot change a result. Every branch round a
// barrier depends on shared memory alone, so logits that change meanwhile can cause neither a hang nor a bad access.
#pragma once

#include "logits.cuh"

namespace walk {

constexpr u32 BIN_BITS = 11;
constexpr u32 BINS = 1 << BIN_BITS;
constexpr u32 THREAD_BINS = BINS / THREADS;
constexpr u32 MAX_LEADERS = THREADS / 2;
constexpr u64 NO_LIMIT = ~0ull;

// More than any rank. It stands for NaN or plus infinity.
constexpr u64 SPOILT = 1ull << 63;

// A total in shared memory, whose atomic additions are fast only for 32 bits. Read it after a barrier.
struct Sum {
    u32 low;
    u32 high;

    __device__ void add(u64 value) {
        if (value != 0) {
            u32 before = atomicAdd(&low, u32(value));
            u32 more = u32((value + before) >> 32);
            if (more != 0) {
                atomicAdd(&high, more);
            }
        }
    }

    __device__ u64 value() const { return u64(high) << 32 | low; }
};

struct Tally {
    u64 count;
    u64 weight;

    __device__ Tally operator+(Tally other) const { return {count + other.count, weight + other.weight}; }

    __device__ bool passes(Tally limit) const { return count > limit.count || weight > limit.weight; }
};

// Where a walk ended, and all that it had passed, that token included.
struct Stop {
    u64 rank;
    Tally passed;
};

// The token that one thread looks after. Its rank is 0 if there is none.
struct Candidate {
    u64 rank;
    Tally before;
    Tally through;

    __device__ bool ends(Tally limit) const { return rank != 0 && !before.passes(limit) && through.passes(limit); }
};

// A walk's shared memory.
struct Board {
    u64 ranks[THREADS];
    u64 weights[THREADS];
    u32 counts[THREADS];
    Sum bin_weights[BINS];
    u32 bin_counts[BINS];

    // All of this starts as zero.
    struct Notes {
        Stop news[3];
        u64 best;
        u64 floor;
        Sum total;
        Sum plain_total;
        u32 found;
    } notes;
};

// Every thread of the block must make the same calls, with the same arguments.
struct Walk {
    Board& board;
    LogitRow row;
    float scale;
    u32 turn = 0;
    u64 best = 0;
    u64 floor = 0;
    float max = 0;
    Candidate leader{};

    // Makes the first pass, and returns whether the row has a token to choose and is not spoilt.
    __device__ bool survey(u32 leaders) {
        float greatest = __uint_as_float(weights::MINUS_INFINITY);
        u32 token = 0;
        bool sound = true;
        row.scan([&](float logit, u32 column) {
            sound &= logit < __uint_as_float(weights::PLUS_INFINITY);
            if (logit > greatest) {
                greatest = logit;
                token = column;
            }
        });
        u64 mine = !sound ? SPOILT | threadIdx.x : greatest >= weights::LOWEST ? weights::rank_of(greatest, token) : 0;
        board.ranks[threadIdx.x] = mine;
        if (threadIdx.x == 0) {
            board.notes = {};
        }
        __syncthreads();
        if (mine != 0) {
            u32 place = 0;
            for (u32 other = 0, threads = at_most(row.quads, THREADS); other < threads; other++) {
                place += board.ranks[other] > mine;
            }
            if (place == 0) {
                board.notes.best = mine;
            }
            if (place + 1 == leaders) {
                board.notes.floor = mine;
            }
        }
        __syncthreads();
        best = board.notes.best;
        floor = floats::greater(board.notes.floor, weights::LEAST_RANK);
        max = weights::logit_of(best);
        return best != 0 && best < SPOILT;
    }

    // Makes the second pass, which finds at least this many leaders if the row has them. It may also sum the weights
    // at the draw's temperature, and at a temperature of 1.
    __device__ void find_leaders(u32 leaders, bool total, bool plain_total) {
#pragma unroll 1
        for (;; total = plain_total = false) {
            weights::Parts sum, plain_sum;
            float least = weights::logit_of(floor);
            bool room = true;
            row.scan([&](float logit, u32 column) {
                if (total) {
                    sum.add(logit, max, scale);
                }
                if (plain_total) {
                    plain_sum.add(logit, max, weights::LOG2_E);
                }
                if (logit >= least && room && weights::rank_of(logit, column) >= floor) {
                    room = collect(weights::rank_of(logit, column));
                }
            });
            board.notes.total.add(sum.weight());
            board.notes.plain_total.add(plain_sum.weight());
            __syncthreads();
            u32 found = board.notes.found;
            leader = place(at_most(found, THREADS), {});
            if (found <= THREADS) {
                return;
            }
            // A few threads had most of them. Those that fitted give a higher floor, which leaves out half as many.
            floor = announce(leader.through.count == leaders, {leader.rank, {}}).rank;
            if (threadIdx.x == 0) {
                board.notes.found = 0;
            }
            __syncthreads();
        }
    }

    // If the row ends first, the result has its whole weight.
    __device__ Stop until(Tally limit) {
        Stop stop = announce(leader.ends(limit), {leader.rank, leader.through});
        Tally passed{};
        u64 low = weights::LEAST_RANK;
        u64 high = best;
#pragma unroll 1
        while (stop.rank == 0) {
            u32 shift = floats::greater(64 - int(BIN_BITS) - __clzll((high - low) | 1), 0);
            u32 found = fill_bins(low, high, shift, limit.count != NO_LIMIT);
            if (found <= THREADS) {
                Candidate mine = place(found, passed);
                bool is_last = mine.rank != 0 && mine.through.count == passed.count + found;
                stop =
                    announce(mine.ends(limit) || (is_last && !mine.through.passes(limit)), {mine.rank, mine.through});
                return stop.rank == 0 ? Stop{best, passed} : stop;
            }
            Stop bin = find_bin(passed, limit);
            passed = bin.passed;
            if (bin.rank == BINS) {
                return {best, passed};
            }
            high -= bin.rank << shift;
            low = high - floats::lesser(high - low, (1ull << shift) - 1);
        }
        return stop;
    }

    // Tells every thread what at most one has found, or zeros. Three notes take turns, so one barrier is enough.
    __device__ Stop announce(bool is_mine, Stop news) {
        u32 now = turn;
        turn = turn == 2 ? 0 : turn + 1;
        if (is_mine) {
            board.notes.news[now] = news;
        }
        if (threadIdx.x == 0) {
            board.notes.news[turn] = {};
        }
        __syncthreads();
        return board.notes.news[now];
    }

    // Returns false once more have been found than there are threads. One thread calls it.
    __device__ bool collect(u64 rank) {
        u32 index = atomicAdd(&board.notes.found, 1u);
        if (index < THREADS) {
            board.ranks[index] = rank;
        }
        return index < THREADS;
    }

    // Gives each thread one of the collected tokens. An announcement must follow before the board is written again.
    __device__ Candidate place(u32 found, Tally passed) {
        Candidate mine{0, passed, {}};
        u64 weight = 0;
        if (threadIdx.x < found) {
            mine.rank = board.ranks[threadIdx.x];
            weight = weights::of(weights::logit_of(mine.rank), max, scale);
            board.weights[threadIdx.x] = weight;
        }
        __syncthreads();
        if (threadIdx.x < found) {
            for (u32 other = 0; other < found; other++) {
                if (board.ranks[other] > mine.rank) {
                    mine.before = mine.before + Tally{1, board.weights[other]};
                }
            }
            mine.through = mine.before + Tally{1, weight};
        }
        return mine;
    }

    // Makes a pass that bins a range of ranks, from the highest, and collects them. Returns how many it has found.
    __device__ u32 fill_bins(u64 low, u64 high, u32 shift, bool counting) {
        for (u32 bin = threadIdx.x; bin < BINS; bin += THREADS) {
            board.bin_weights[bin] = {};
            board.bin_counts[bin] = 0;
        }
        if (threadIdx.x == 0) {
            board.notes.found = 0;
        }
        __syncthreads();
        float least = weights::logit_of(low);
        float most = weights::logit_of(high);
        bool room = true;
        row.scan([&](float logit, u32 column) {
            if (logit >= least && logit <= most) {
                u64 rank = weights::rank_of(logit, column);
                if (rank >= low && rank <= high) {
                    u32 bin = u32((high - rank) >> shift);
                    board.bin_weights[bin].add(weights::of(logit, max, scale));
                    if (counting) {
                        atomicAdd(&board.bin_counts[bin], 1u);
                    }
                    room = room && collect(rank);
                }
            }
        });
        __syncthreads();
        return board.notes.found;
    }

    __device__ Tally in_bin(u32 bin) const { return {board.bin_counts[bin], board.bin_weights[bin].value()}; }

    // Returns the bin in which the limit is passed, or BINS, in place of a rank; and all that comes before it.
    __device__ Stop find_bin(Tally passed, Tally limit) {
        u32 bin = threadIdx.x * THREAD_BINS;
        Tally mine{};
        for (u32 i = 0; i < THREAD_BINS; i++) {
            mine = mine + in_bin(bin + i);
        }
        board.counts[threadIdx.x] = u32(mine.count);
        board.weights[threadIdx.x] = mine.weight;
        __syncthreads();
        for (u32 other = 0; other < threadIdx.x; other++) {
            passed = passed + Tally{board.counts[other], board.weights[other]};
        }
        bool is_mine = !passed.passes(limit) && ((passed + mine).passes(limit) || threadIdx.x == THREADS - 1);
#pragma unroll 1
        for (; is_mine && bin < BINS && !(passed + in_bin(bin)).passes(limit); bin++) {
            passed = passed + in_bin(bin);
        }
        return announce(is_mine, {bin, passed});
    }
};

}  // namespace walk
