// Measures one act of any length. measure_large turns each piece into a node, and each launch of merge_nodes leaves one
// node for every THREADS. Whichever launch has a single block holds the root, and writes the result instead.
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

__device__ inline void measure_piece(const Job& job, Lines& lines, Node* nodes, u64 parents, u64 result) {
    hash_piece(job, blockIdx.x, lines, nodes);
    pass_up(job, nodes[0], job.length <= PIECE_BYTES, parents, result);
}

__device__ inline void merge_children(const Job& job, Node* nodes, u64 children, u64 count, u64 parents, u64 result) {
    u64 first = u64(blockIdx.x) * THREADS;
    u64 child = first + threadIdx.x;
    if (child < count) {
        nodes[threadIdx.x] = load<Node>(children + child * sizeof(Node));
        store(children + child * sizeof(Node), Node{});
    }
    blake3::merge(nodes, at_most(count - first, THREADS), job.key, count <= THREADS);
    pass_up(job, nodes[0], count <= THREADS, parents, result);
}

// Launch with one block for each piece, and at least one.
extern "C" __global__ void __launch_bounds__(THREADS, 2) measure_large(Job job, u64 parents, u64 result) {
    __shared__ Lines lines;
    __shared__ Node nodes[THREADS];
    measure_piece(job, lines, nodes, parents, result);
    wipe_shared(lines, nodes);
}

// Launch with one block for every THREADS children, which it wipes. Children and parents must not overlap.
extern "C" __global__ void __launch_bounds__(THREADS)
    merge_nodes(Job job, u64 children, u64 count, u64 parents, u64 result) {
    __shared__ Node nodes[THREADS];
    merge_children(job, nodes, children, count, parents, result);
    wipe_shared(nodes);
}

// Copies some pieces to staging, and measures each as it goes. Launch with one block for each piece from `first` on.
// job.snapshot is where the act's first byte would lie in staging.
extern "C" __global__ void __launch_bounds__(THREADS, 2) check_pieces(Job job, u64 first) {
    __shared__ Lines lines;
    __shared__ Node nodes[THREADS];
    hash_piece(job, first + blockIdx.x, lines, nodes);
    wipe_shared(lines, nodes);
}
