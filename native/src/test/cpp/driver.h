// A stand-in for libcuda.so.1 that runs the kernels' own source on the CPU. It is stricter than a real driver
// wherever a real one would let a mistake pass by luck. One lock guards all of it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "layout.cuh"

#define EXPORT extern "C" __attribute__((visibility("default")))

enum Status : int {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    MAP_FAILURE = 205,  // CUDA_ERROR_MAP_FAILED, whose name is a macro of mman.h.
    UNSUPPORTED_PTX_VERSION = 222,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    LAUNCH_TIMEOUT = 702,
    HOST_MEMORY_ALREADY_REGISTERED = 712,
    HOST_MEMORY_NOT_REGISTERED = 713,
    MISALIGNED_ADDRESS = 716,
    LAUNCH_FAILED = 719,
    STREAM_CAPTURE_UNSUPPORTED = 900,
};

constexpr int MAX_DEVICES = 2;
constexpr int NO_ORDINAL = -2;

// The environment sets the default, so that a test's child processes have it too.
inline bool eager_by_default() {
    const char* streams = std::getenv("HOLDGATE_DOUBLE_STREAMS");
    return streams && std::string_view(streams) == "eager";
}

// What a test may change, and a reset restores.
struct Settings {
    bool eager = eager_by_default();
    bool busy = false;
    bool shared_queues = false;
    int devices = 1;
    u32 free_deadline_millis = 20'000;
    std::string stalled_kernel;
    std::string dropped_kernel;
    std::map<std::string, int> spills;       // By kernel.
    std::map<std::string, Status> injected;  // By function, for its next call.
};

struct Driver {
    std::mutex mutex;
    std::map<std::string, u64> counters;
    Settings settings;
    Status sticky = SUCCESS;
    bool hung = false;  // A wait for the device has given up since the last reset.
    bool initialised = false;
    u32 captures = 0;

    void raise(const std::string& peak, u64 value) { counters[peak] = std::max(counters[peak], value); }
};

Driver& driver();

// Poisons every context, as a fault in a kernel does.
void fault(Status status);

// What a driver function needs before it may run.
enum Needs {
    NOTHING,
    INIT,
    CONTEXT,
    NO_CAPTURE,  // A context, and no graph capture that this thread could spoil.
};

Status admit(const char* function, Needs needs);

void* primary_context(int device);

// The device whose primary context is current on this thread, or NO_ORDINAL.
int current_device();

// The context that is current on this thread, whoever made it, or null.
void* current_context();

bool is_device(int ordinal);

// Opens every driver function.
#define ENTER(needs)                               \
    std::unique_lock lock(driver().mutex);         \
    if (Status refused = admit(__func__, needs)) { \
        return refused;                            \
    }
