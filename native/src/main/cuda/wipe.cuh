// Zeroes a batch of spans.
#pragma once

#include "memory.cuh"

// Launch with a row of blocks for each of Span[n], and in a row one block for each piece of the longest.
extern "C" __global__ void __launch_bounds__(THREADS) wipe(u64 spans) {
    __shared__ Span span;

    fetch(span, spans + blockIdx.y * sizeof(Span));
    u64 start = u64(blockIdx.x) * PIECE_BYTES;
    u32 bytes = start < span.length ? at_most(span.length - start, PIECE_BYTES) : 0;
    for (u32 offset = threadIdx.x * sizeof(Quad); offset < bytes; offset += THREADS * sizeof(Quad)) {
        write_quad(span, start + offset, {});
    }
    wipe_shared(span);
}
