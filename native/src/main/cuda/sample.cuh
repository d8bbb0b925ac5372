// Samples a step of generation, and later lets its results out. RowSampler.java gives the same, bit for bit.
#pragma once

#include "blake3.cuh"
#include "result.cuh"
#include "walk.cuh"

constexpr int NO_TOKEN = -1;
constexpr u32 SHARE_QUADS = sizeof(SampleShare) / sizeof(Quad);
constexpr u32 SHARE_BLOCKS = 3;
static_assert(SHARE_BLOCKS == (SHARE_QUADS + blake3::BLOCK_QUADS - 1) / blake3::BLOCK_QUADS);

// A share in one thread's registers, with zeros to the end of its last block.
struct HeldShare {
    Quad quads[SHARE_BLOCKS * blake3::BLOCK_QUADS];

    __device__ Result measure(const u32 (&key)[8], u64 sequence) const {
        Node node = blake3::keyed(key);
#pragma unroll 1
        for (u32 block = 0; block < SHARE_BLOCKS; block++) {
            u32 message[16];
#pragma unroll
            for (u32 i = 0; i < blake3::BLOCK_QUADS; i++) {
                Quad quad = quads[i];
#pragma unroll
                for (u32 later = 1; later < SHARE_BLOCKS; later++) {
                    if (block == later) {
                        quad = quads[later * blake3::BLOCK_QUADS + i];
                    }
                }
                message[4 * i] = quad.x;
                message[4 * i + 1] = quad.y;
                message[4 * i + 2] = quad.z;
                message[4 * i + 3] = quad.w;
            }
            u32 flags = block == 0 ? u32(blake3::CHUNK_START) : 0;
            flags |= block == SHARE_BLOCKS - 1 ? blake3::CHUNK_END | blake3::ROOT : 0;
            u32 bytes = at_most(sizeof(SampleShare) - block * blake3::BLOCK_BYTES, blake3::BLOCK_BYTES);
            blake3::compress(node.chaining, message, 0, bytes, flags);
        }
        u32 ones = quads[0].w;
#pragma unroll
        for (u32 i = 1; i < SHARE_QUADS; i++) {
            ones |= quads[i].y | quads[i].w;
        }
        Result result{sequence, {}, mantissa_bits(ones, 32, 23), 0};
#pragma unroll
        for (u32 i = 0; i < 8; i++) {
            result.digest[i] = node.chaining[i];
        }
        return result;
    }

    __device__ void write(u64 address) const {
#pragma unroll
        for (u32 i = 0; i < SHARE_QUADS; i++) {
            store(address + i * sizeof(Quad), quads[i]);
        }
    }
};

__device__ inline u64 token_address(const SampleStep& step) {
    return step.tokens + u64(blockIdx.x) * step.token_bytes;
}

__device__ inline int given_token(const SampleStep& step) {
    i64 token = step.token_bytes == sizeof(int) ? load<int>(token_address(step)) : load<i64>(token_address(step));
    return token >= 0 && token < step.columns ? int(token) : NO_TOKEN;
}

// Cuts to the top k, then to the top p, then draws. The loop keeps one copy of the walk's code.
__device__ inline u64 draw(walk::Walk& walk, const SampleJob& job, u64 total) {
    enum Stage : u32 { TOP_K, TOP_P, DRAW };
    walk::Stop stop{0, {0, total}};
#pragma unroll 1
    for (u32 stage = TOP_K; stage <= DRAW; stage++) {
        walk::Tally limit{walk::NO_LIMIT, walk::NO_LIMIT};
        if (stage == TOP_K && job.top_k != 0) {
            limit.count = job.top_k - 1;
        } else if (stage == TOP_P && job.top_p != 0) {
            limit.weight = __umul64hi(stop.passed.weight, u64(job.top_p) << 32) - 1;
        } else if (stage == DRAW) {
            limit.weight = __umul64hi(stop.passed.weight, weights::random(job.seed, job.position));
        } else {
            continue;
        }
        stop = walk.until(limit);
    }
    return stop.rank;
}

// Fills in a share that has its position, any token that was given, and otherwise zeros. Every thread must call.
__device__ inline void sample_row(const SampleStep& step, const SampleJob& job, walk::Board& board,
                                  SampleShare& share) {
    bool draws = !step.given && job.scale != 0;
    bool logprobs = job.alternatives >= 0;
    u32 alternatives = logprobs ? at_most(job.alternatives, MAX_ALTERNATIVES) : 0;
    u32 needed = !draws ? 1 : job.top_k != 0 ? at_most(job.top_k, walk::MAX_LEADERS) : walk::MAX_LEADERS;
    u32 leaders = floats::greater(needed, alternatives);

    walk::Walk walk{board, LogitRow(step, blockIdx.x), job.scale};
    if (!walk.survey(leaders)) {
        if (threadIdx.x == 0) {
            share.token = NO_TOKEN;
        }
        return;
    }
    u64 chosen = walk.best;
    bool total = draws && job.top_k == 0;
    bool is_plain = total && job.scale == weights::LOG2_E;
    if (draws || logprobs) {
        walk.find_leaders(leaders, total, logprobs && !is_plain);
    }
    if (draws) {
        chosen = draw(walk, job, board.notes.total.value());
    }
    if (threadIdx.x == 0 && step.given) {
        chosen = weights::rank_of(walk.row.at(share.token), share.token);
    } else if (threadIdx.x == 0) {
        share.token = weights::token_of(chosen);
    }

    bool is_alternative = walk.leader.rank != 0 && walk.leader.before.count < alternatives;
    if (logprobs && (threadIdx.x == 0 || is_alternative)) {
        float log_total = weights::log_of((is_plain ? board.notes.total : board.notes.plain_total).value());
        if (threadIdx.x == 0) {
            share.logprob = weights::logprob_of(chosen, walk.max, log_total, job.mantissa_bits);
        }
        if (is_alternative) {
            u32(&entry)[2] = share.alternatives[walk.leader.before.count];
            entry[0] = weights::token_of(walk.leader.rank);
            entry[1] = weights::logprob_of(walk.leader.rank, walk.max, log_total, job.mantissa_bits);
        }
        atomicAdd(&share.entries, u32(threadIdx.x == 0) + u32(is_alternative));
    }
}

// Launch with one block for each row. It runs on the engine's stream, and its jobs stay in place until it has ended.
extern "C" __global__ void __launch_bounds__(THREADS, 2) sample_rows(const SampleStep __grid_constant__ step) {
    __shared__ SampleJob job;
    __shared__ SampleShare share;
    __shared__ walk::Board board;
    fetch(job, step.jobs + blockIdx.x * sizeof(SampleJob));
    bool has_draw = job.sequence != 0;
    if (threadIdx.x == 0) {
        share = {has_draw && step.given ? given_token(step) : 0, job.position, 0, 0, {}};
    }
    __syncthreads();
    // Thread 0 writes the token again only after the barriers of the first pass.
    if (has_draw && step.logits != 0 && !(step.given && share.token == NO_TOKEN)) {
        sample_row(step, job, board, share);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        u32 next = floats::greater(share.token, 0);
        if (!step.given && step.token_bytes == sizeof(u32)) {
            store(token_address(step), next);
        } else if (!step.given) {
            store(token_address(step), u64(next));
        }
        if (has_draw) {
            HeldShare held{{{u32(share.token), share.position, share.entries, share.logprob}}};
#pragma unroll
            for (u32 i = 0; i < MAX_ALTERNATIVES; i += 2) {
                held.quads[1 + i / 2] = {share.alternatives[i][0], share.alternatives[i][1],
                                         share.alternatives[i + 1][0], share.alternatives[i + 1][1]};
            }
            held.write(step.shares + blockIdx.x * sizeof(SampleShare));
            store(step.results + blockIdx.x * sizeof(Result), held.measure(job.key, job.sequence));
        }
    }
    wipe_shared(job, share, board);
}

// Launch with a thread for each of SamplePermit[count] and SampleOutbox[count]. A share is read once, into registers,
// so the bytes that leave are the bytes that were hashed.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    release_samples(u64 permits, u64 outboxes, u64 count, u64 sequence) {
    u64 index = u64(blockIdx.x) * THREADS + threadIdx.x;
    if (index >= count) {
        return;
    }
    SamplePermit permit = load<SamplePermit>(permits + index * sizeof(SamplePermit));
    HeldShare held{};
#pragma unroll
    for (u32 i = 0; i < SHARE_QUADS; i++) {
        held.quads[i] = load<Quad>(permit.share + i * sizeof(Quad));
    }
    bool matches = is_expected(permit, held.measure(permit.key, sequence));
    u64 outbox = outboxes + index * sizeof(SampleOutbox);
    if (matches && permit.logprobs) {
        held.write(outbox + sizeof(Quad));
    } else if (matches) {
        store(outbox + sizeof(Quad), held.quads[0].x);
    }
    store(outbox, Quad{u32(sequence), u32(sequence >> 32), matches, 0});
}
