// Measures a batch of large acts together, as measure_large and merge_nodes measure one. Each has a row of blocks, and
// its own nodes: every level of its tree, one after another.
#pragma once

#include "measure_large.cuh"

// Launch with a row of blocks for each of Job[n] and Result[n], and in a row one block for each piece of the longest.
extern "C" __global__ void __launch_bounds__(THREADS, 2) measure_rows(u64 jobs, u64 results) {
    __shared__ Job job;
    __shared__ Lines lines;
    __shared__ Node nodes[THREADS];
    fetch(job, jobs + blockIdx.y * sizeof(Job));
    if (blockIdx.x < blake3::count_of(job.length, PIECE_BYTES)) {
        measure_piece(job, lines, nodes, job.nodes, results + blockIdx.y * sizeof(Result));
    }
    wipe_shared(job, lines, nodes);
}

// Launch for each level, from 0, in which the longest act has several nodes, with one block for every THREADS of them.
extern "C" __global__ void __launch_bounds__(THREADS) merge_rows(u64 jobs, u64 level, u64 results) {
    __shared__ Job job;
    __shared__ Node nodes[THREADS];
    fetch(job, jobs + blockIdx.y * sizeof(Job));
    u64 children = job.nodes;
    u64 count = blake3::count_of(job.length, PIECE_BYTES);
    for (u64 below = 0; below < level; below++) {
        children += count * sizeof(Node);
        count = blake3::count_of(count, THREADS);
    }
    if (count > 1 && u64(blockIdx.x) * THREADS < count) {
        merge_children(job, nodes, children, count, children + count * sizeof(Node),
                       results + blockIdx.y * sizeof(Result));
    }
    wipe_shared(job, nodes);
}
