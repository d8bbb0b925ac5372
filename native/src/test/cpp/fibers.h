// Runs a grid on the CPU: one block at a time, with a fiber for each thread. Blocks, and the threads between any two
// barriers, take turns in a seeded random order, so a kernel that lacks a barrier goes wrong.
#pragma once

#include <functional>

#include "layout.cuh"

struct Dim {
    u32 x, y, z;
};

inline Dim threadIdx, blockIdx, gridDim;

void seed_order(u64 seed);

// Faults if the threads of a block do not all meet at the same barriers. Returns the most bytes that any block left
// in shared memory.
u64 run_grid(Dim grid, const std::function<void()>& kernel);

void barrier(const char* site);
