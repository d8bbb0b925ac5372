#include "fibers.h"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "driver.h"
#include "shared_memory.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#else
static void __sanitizer_start_switch_fiber(void**, const void*, size_t) {}
static void __sanitizer_finish_switch_fiber(void*, const void**, size_t*) {}
#endif

namespace {

constexpr size_t STACK_BYTES = 64 * 1024;

struct Fiber {
    void* registers[5];
    const void* stack;
    size_t stack_bytes;
    const char* waiting_at;  // Null once the thread has returned.
};

Fiber scheduler;
std::array<Fiber, THREADS> fibers;
const std::function<void()>* running_kernel;
std::minstd_rand order;

[[gnu::noinline, gnu::no_sanitize_address]] void jump(Fiber& to) {
    __builtin_longjmp(to.registers, 1);
}

// ucontext makes a system call at every switch, so it only starts a fiber.
[[gnu::noinline]] void switch_to(Fiber& from, Fiber& to, const ucontext_t* start = nullptr) {
    void* sanitizer_state;
    __sanitizer_start_switch_fiber(&sanitizer_state, to.stack, to.stack_bytes);
    if (__builtin_setjmp(from.registers) == 0) {
        if (start) {
            setcontext(start);
        }
        jump(to);
    }
    __sanitizer_finish_switch_fiber(sanitizer_state, &to == &scheduler ? &to.stack : nullptr,
                                    &to == &scheduler ? &to.stack_bytes : nullptr);
}

void serve() {
    __sanitizer_finish_switch_fiber(nullptr, &scheduler.stack, &scheduler.stack_bytes);
    for (;;) {
        (*running_kernel)();
        barrier(nullptr);
    }
}

void resume(u32 thread) {
    threadIdx = {thread, 0, 0};
    Fiber& fiber = fibers[thread];
    if (fiber.stack) {
        return switch_to(scheduler, fiber);
    }
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = {.ss_sp = new u8[STACK_BYTES], .ss_flags = 0, .ss_size = STACK_BYTES};
    makecontext(&start, serve, 0);
    fiber.stack = start.uc_stack.ss_sp;
    fiber.stack_bytes = STACK_BYTES;
    switch_to(scheduler, fiber, &start);
}

std::vector<u32> shuffled(u32 count) {
    std::vector<u32> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::shuffle(indices, order);
    return indices;
}

void run_block() {
    std::vector<u32> live = shuffled(THREADS);
    while (!live.empty()) {
        std::ranges::for_each(live, resume);
        if (std::ranges::any_of(fibers, [](Fiber& fiber) { return fiber.waiting_at != fibers[0].waiting_at; })) {
            fault(LAUNCH_FAILED);
        }
        std::erase_if(live, [](u32 thread) { return fibers[thread].waiting_at == nullptr; });
        std::ranges::shuffle(live, order);
    }
}

}  // namespace

void seed_order(u64 seed) {
    order.seed(seed);
}

void barrier(const char* site) {
    fibers[threadIdx.x].waiting_at = site;
    switch_to(fibers[threadIdx.x], scheduler);
}

u64 run_grid(Dim grid, const std::function<void()>& kernel) {
    running_kernel = &kernel;
    gridDim = grid;
    u64 residue = 0;
    for (u32 block : shuffled(grid.x * grid.y)) {
        blockIdx = {block % grid.x, block / grid.x, 0};
        run_block();
        residue = std::max(residue, poison_shared_memory());
    }
    return residue;
}
