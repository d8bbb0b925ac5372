// Kernels with which tests try the double itself. They are in no PTX. Each is launched with one block, unless it says
// otherwise.
#pragma once

#include "memory.cuh"

struct ProbeParameter {
    u64 to;
    u32 words[1022];
};

static_assert(sizeof(ProbeParameter) == 4096);

extern "C" __global__ void probe_copy(u64 to, u64 from, u64 bytes) {
    for (u64 offset = threadIdx.x * sizeof(u32); offset < bytes; offset += THREADS * sizeof(u32)) {
        store(to + offset, load<u32>(from + offset));
    }
}

extern "C" __global__ void probe_parameter(const ProbeParameter __grid_constant__ parameter) {
    for (u32 i = threadIdx.x; i < sizeof(parameter.words) / sizeof(u32); i += THREADS) {
        store(parameter.to + i * sizeof(u32), parameter.words[i]);
    }
}

// Each of any number of blocks reports the first word that it finds, fills shared memory, and wipes all but some words.
extern "C" __global__ void probe_shared(u64 found, u64 words_left) {
    __shared__ u32 words[THREADS];

    if (threadIdx.x == 0) {
        store(found + blockIdx.x * sizeof(u32), words[0]);
    }
    words[threadIdx.x] = 0x01020304;
    if (threadIdx.x >= words_left) {
        *static_cast<volatile u32*>(&words[threadIdx.x]) = 0;
    }
}

extern "C" __global__ void probe_barrier(u64 threads_that_wait) {
    if (threadIdx.x < threads_that_wait) {
        __syncthreads();
    }
}
