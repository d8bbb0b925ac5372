// Copies tensors into their regions, in dense row-major order.
//
// This kernel runs on the producer's stream, behind work of any length. So all that it needs is in its parameters,
// which the driver copies at the launch.
#pragma once

#include "elements.cuh"

// Returns where the byte with this place in row-major order lies. Strides.locate is the twin of this function.
__device__ inline u64 locate(const Gather& views, u64 place) {
    if (views.rank == 0) {
        return place;
    }
    u64 offset = place % views.run;
    u64 index = place / views.run;
#pragma unroll 1
    for (u32 i = 0; i < views.rank; i++) {
        offset += index % views.dimensions[i].extent * views.dimensions[i].stride;
        index /= views.dimensions[i].extent;
    }
    return offset;
}

// Returns the widest access, up to 8 bytes, that is aligned all through a view and never leaves a run.
__device__ inline u32 width_of(const Gather& views, const Copy& copy) {
    u64 bits = sizeof(u64) | copy.source | views.run;
#pragma unroll 1
    for (u32 i = 0; i < views.rank; i++) {
        bits |= views.dimensions[i].stride;
    }
    return u32(bits & -bits);
}

// Launch with a row of blocks for each copy, and in a row one block for every GATHER_BYTES of the longest.
extern "C" __global__ void __launch_bounds__(THREADS) gather(const Gather __grid_constant__ views) {
    Copy copy = views.copies[blockIdx.y];
    u64 start = u64(blockIdx.x) * GATHER_BYTES;
    u64 end = start < copy.length ? start + at_most(copy.length - start, GATHER_BYTES) : start;
    if (views.run % sizeof(Quad) == 0) {
        for (u64 place = start + threadIdx.x * sizeof(Quad); place < end; place += THREADS * sizeof(Quad)) {
            write_quad({copy.target, copy.length}, place,
                       read_quad({copy.source + locate(views, place), end - place}, 0));
        }
        return;
    }
    u32 width = width_of(views, copy);
    for (u64 place = start + threadIdx.x * width; place < end; place += THREADS * width) {
        write_element(copy.target + place, width, read_element(copy.source + locate(views, place), width));
    }
}
