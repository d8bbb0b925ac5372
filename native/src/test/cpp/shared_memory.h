// The kernels' __shared__ variables lie together in one section, where they can be poisoned and searched.
#pragma once

#include <string_view>

#include "layout.cuh"

// g++ ignores a section in a template, and the variable would then go unchecked.
#define SHARED_VARIABLE                                                  \
    static_assert(!std::string_view(__PRETTY_FUNCTION__).ends_with(']'), \
                  "declare __shared__ variables in the kernel itself");  \
    [[gnu::section("shared_memory"), gnu::used]] static

// Fills shared memory with poison, and returns how many of its bytes were neither zero nor poison.
u64 poison_shared_memory();
