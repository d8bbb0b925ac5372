// Measures a batch of small acts, one in each block.
//
// An act is read once, into the block's registers. The snapshot, the hash and the copy to the host all take it from
// there, so whatever changes the memory meanwhile, the bytes that leave are the bytes that were hashed.
#pragma once

#include "blake3.cuh"
#include "result.cuh"

constexpr u32 SMALL_CHUNKS = SMALL_BYTES / blake3::CHUNK_BYTES;
static_assert(SMALL_CHUNKS * blake3::BLOCK_QUADS == THREADS);

// A thread's share of an act: the same quad of each block of one chunk. Every index is a constant once the loops are
// unrolled, which keeps it in registers.
struct Share {
    Quad quads[blake3::CHUNK_BLOCKS];

    __device__ static u32 chunk() { return threadIdx.x / blake3::BLOCK_QUADS; }

    __device__ static u32 column() { return threadIdx.x % blake3::BLOCK_QUADS; }

    __device__ static u32 offset(u32 block) {
        return chunk() * blake3::CHUNK_BYTES + block * blake3::BLOCK_BYTES + column() * sizeof(Quad);
    }

    __device__ void read(Span from) {
#pragma unroll
        for (u32 block = 0; block < blake3::CHUNK_BLOCKS; block++) {
            quads[block] = read_quad(from, offset(block));
        }
    }

    __device__ void write(Span to) const {
#pragma unroll
        for (u32 block = 0; block < blake3::CHUNK_BLOCKS; block++) {
            write_quad(to, offset(block), quads[block]);
        }
    }

    __device__ void lend(u32 wanted, Quad& to) const {
#pragma unroll
        for (u32 block = 0; block < blake3::CHUNK_BLOCKS; block++) {
            if (block == wanted) {
                to = quads[block];
            }
        }
    }
};

// One block of each chunk. The spare column spreads the rows over the banks.
using Tile = Quad[SMALL_CHUNKS][blake3::BLOCK_QUADS + 1];

__device__ inline void measure_act(const Job& job, Tile& tile, Node* nodes, u64 out) {
    Share share;
    share.read({job.source, job.length});
    if (job.snapshot != 0) {
        share.write({job.snapshot, job.length});
    }

    blake3::Chunk chunk(job, threadIdx.x);
    u32 most_blocks = blake3::count_of(at_most(job.length, blake3::CHUNK_BYTES), blake3::BLOCK_BYTES);
    Quad& cell = tile[Share::chunk()][Share::column()];
#pragma unroll 1
    for (u32 block = 0; block < most_blocks; block++) {
        share.lend(block, cell);
        __syncthreads();
        if (block < chunk.blocks) {
            chunk.absorb(block, tile[threadIdx.x]);
        }
        __syncthreads();
    }
    if (chunk.blocks > 0) {
        nodes[threadIdx.x] = chunk.node;
    }
    blake3::merge(nodes, blake3::count_of(job.length, blake3::CHUNK_BYTES), job.key, true);

    Result result = result_of(job, nodes[0]);
    result.copied = job.outbox != 0 && is_expected(job, result);
    if (result.copied) {
        share.write({job.outbox, job.length});
    }
    if (threadIdx.x == 0) {
        store(out, result);
    }
}

// Launch with one block for each of Job[n] and Result[n]. A job that is too long gets no result.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    measure_small(const Job __grid_constant__ first, u64 jobs, u64 results) {
    __shared__ Job job;
    __shared__ Tile tile;
    __shared__ Node nodes[SMALL_CHUNKS];
    fetch(job, first, jobs, blockIdx.x);
    if (job.length <= SMALL_BYTES) {
        measure_act(job, tile, nodes, results + blockIdx.x * sizeof(Result));
    }
    wipe_shared(job, tile, nodes);
}
