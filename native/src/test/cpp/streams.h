// Lazy streams run work only when something that is ordered after it is asked about or waited for. Eager streams run it
// as soon as it can run. A real GPU may do either, or anything between.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "memory.h"

// Does a piece of work and returns true, or returns false if it cannot run yet.
using Step = std::function<bool()>;

struct Stream;

// A point in a stream's work. One on no stream has always been reached.
struct Mark {
    std::shared_ptr<Stream> stream;
    u64 position = 0;

    // Runs the work up to here, and what that waits for, as far as it can run.
    bool reach() const;

    // On a lazy stream, the first query after new work finds it unfinished. One that finds new work finished counts as
    // a synchronisation.
    Status query() const;

    // Gives up the driver's lock while the work cannot run.
    Status synchronise(std::unique_lock<std::mutex>& lock) const;
};

struct Work {
    Step step;
    Accessor accessor;
    std::vector<Mark> after;
};

// How a stream is ordered with its device's legacy stream.
enum class Ordering { LEGACY, BLOCKING, NON_BLOCKING };

struct Stream {
    int device;
    Ordering ordering;
    u32 hardware_queue = 0;
    std::deque<Work> work{};
    u64 finished = 0;
    u64 asked = 0;  // The furthest position that has been queried.
    u64 seen = 0;   // The furthest that the host has seen reached.
    bool capturing = false;
};

constexpr u32 HARDWARE_QUEUES = 8;

// Returns null for a handle that is no stream's.
std::shared_ptr<Stream> stream_of(void* handle);

#define FIND_STREAM(handle)          \
    auto stream = stream_of(handle); \
    if (!stream) {                   \
        return INVALID_HANDLE;       \
    }

void* new_handle();

Mark end_of(const std::shared_ptr<Stream>& stream);

Status enqueue(const std::shared_ptr<Stream>& stream, Engine engine, Step step, Mark after = {});

// The serial of the work that was queued last, on any stream.
u64 last_serial();

// If streams are eager, runs all that can run.
void run_ahead();

// Waits for all that is queued on a device, and gives LAUNCH_TIMEOUT where a real driver would hang.
Status await_device(int device, u32 deadline_millis, std::unique_lock<std::mutex>& lock);

// Forgets all queued work, so that what one test left dead or stuck cannot trouble the next.
void discard_work();
