// Measures a batch of acts of any length, each with a row of blocks. measure_large turns each piece into a node, and
// each launch of merge_nodes leaves one node for every THREADS. The block that reaches an act's root writes its result.
#pragma once

#include "blake3.cuh"
#include "result.cuh"

static_assert(PIECE_BYTES == THREADS * blake3::CHUNK_BYTES);

// The bytes of each chunk that a block loads at a time: one cache line, so that neighbouring threads read neighbouring
// quads although each thread hashes a chunk of its own.
constexpr u32 LINE_BYTES = 128;
constexpr u32 LINE_QUADS = LINE_BYTES / sizeof(Quad);

// The spare column spreads the rows over the banks.
using Lines = Quad[THREADS][LINE_QUADS + 1];

// Reads the same line of each chunk of a piece. The snapshot and the hash both get the very bytes that were read.
__device__ inline void load_lines(const Job& job, u64 start, Lines& lines) {
    u32 column = threadIdx.x % LINE_QUADS;
    u32 row = threadIdx.x / LINE_QUADS;
    constexpr u32 ROWS = THREADS / LINE_QUADS;
    auto offset = [=](u32 i) { return start + (row + i * ROWS) * blake3::CHUNK_BYTES + column * sizeof(Quad); };
    Quad quads[LINE_QUADS];
#pragma unroll
    for (u32 i = 0; i < LINE_QUADS; i++) {
        quads[i] = read_quad({job.source, job.length}, offset(i));
    }
#pragma unroll
    for (u32 i = 0; i < LINE_QUADS; i++) {
        lines[row + i * ROWS][column] = quads[i];
        if (job.snapshot != 0) {
            write_quad({job.snapshot, job.length}, offset(i), quads[i]);
        }
    }
}

// Leaves a piece's node in nodes[0], and its Result at this block's place in job.pieces.
__device__ inline void hash_piece(const Job& job, u64 piece, Lines& lines, Node* nodes) {
    blake3::Chunk chunk(job, piece * THREADS + threadIdx.x);
#pragma unroll 1
    for (u32 line = 0; line < blake3::CHUNK_BYTES; line += LINE_BYTES) {
        load_lines(job, piece * PIECE_BYTES + line, lines);
        __syncthreads();
#pragma unroll 1
        for (u32 i = 0; i < LINE_BYTES / blake3::BLOCK_BYTES; i++) {
            u32 block = line / blake3::BLOCK_BYTES + i;
            if (block < chunk.blocks) {
                chunk.absorb(block, lines[threadIdx.x] + i * blake3::BLOCK_QUADS);
            }
        }
        __syncthreads();
    }
    nodes[threadIdx.x] = chunk.node;
    u64 chunks = blake3::count_of(job.length, blake3::CHUNK_BYTES);
    blake3::merge(nodes, at_most(chunks - piece * THREADS, THREADS), job.key, chunks <= THREADS);
    if (threadIdx.x == 0 && job.pieces != 0) {
        store(job.pieces + blockIdx.x * sizeof(Result), result_of(job, nodes[0]));
    }
}

// Passes this block's node on: to the level above, or as the result if it is the root.
__device__ inline void pass_up(const Job& job, const Node& node, bool is_root, u64 parents, u64 result) {
    if (threadIdx.x != 0) {
        return;
    }
    if (is_root) {
        store(result, result_of(job, node));
    } else {
        store(parents + blockIdx.x * sizeof(Node), node);
    }
}

// Launch with a row of blocks for each of Job[n] and Result[n], and in a row one block for each piece of the longest.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    measure_large(const Job __grid_constant__ first, u64 jobs, u64 results) {
    __shared__ Job job;
    __shared__ Lines lines;
    __shared__ Node nodes[THREADS];
    fetch(job, first, jobs, blockIdx.y);
    if (blockIdx.x < blake3::count_of(job.length, PIECE_BYTES)) {
        hash_piece(job, blockIdx.x, lines, nodes);
        pass_up(job, nodes[0], job.length <= PIECE_BYTES, job.nodes, results + blockIdx.y * sizeof(Result));
    }
    wipe_shared(job, lines, nodes);
}

// Launch for each level, from 0, in which the longest act has several nodes, with one block for every THREADS of them.
// It wipes the nodes that it reads.
extern "C" __global__ void __launch_bounds__(THREADS)
    merge_nodes(const Job __grid_constant__ first, u64 jobs, u64 level, u64 results) {
    __shared__ Job job;
    __shared__ Node nodes[THREADS];
    fetch(job, first, jobs, blockIdx.y);
    u64 children = job.nodes;
    u64 count = blake3::count_of(job.length, PIECE_BYTES);
    for (u64 below = 0; below < level; below++) {
        children += count * sizeof(Node);
        count = blake3::count_of(count, THREADS);
    }
    u64 start = u64(blockIdx.x) * THREADS;
    if (count > 1 && start < count) {
        u64 child = start + threadIdx.x;
        if (child < count) {
            nodes[threadIdx.x] = load<Node>(children + child * sizeof(Node));
            store(children + child * sizeof(Node), Node{});
        }
        blake3::merge(nodes, at_most(count - start, THREADS), job.key, count <= THREADS);
        pass_up(job, nodes[0], count <= THREADS, children + count * sizeof(Node),
                results + blockIdx.y * sizeof(Result));
    }
    wipe_shared(job, nodes);
}

// Copies some pieces to staging, and measures each as it goes. Launch with one block for each piece from `first` on.
// job.snapshot is where the act's first byte would lie in staging.
extern "C" __global__ void __launch_bounds__(THREADS, 2) check_pieces(Job job, u64 first) {
    __shared__ Lines lines;
    __shared__ Node nodes[THREADS];
    hash_piece(job, first + blockIdx.x, lines, nodes);
    wipe_shared(lines, nodes);
}
