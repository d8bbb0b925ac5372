// What tests can ask of the double, and do to it. DriverDouble.java documents each.
#include "fibers.h"
#include "memory.h"
#include "streams.h"

// Opens every control.
#define LOCK                              \
    std::lock_guard lock(driver().mutex); \
    run_ahead()

EXPORT void double_reset(u64 seed) {
    LOCK;
    if (driver().sticky || driver().hung) {
        discard_work();
    }
    driver().sticky = SUCCESS;
    driver().hung = false;
    driver().settings = {};
    seed_order(seed);
}

EXPORT void double_restart_counts() {
    LOCK;
    auto& counters = driver().counters;
    std::erase_if(counters, [](auto& counter) {
        const std::string& name = counter.first;
        return name.starts_with("calls:") || name.starts_with("launches:") || name.starts_with("shared_residue:");
    });
    counters["synchronisations"] = 0;
    counters["most_streams"] = counters["streams"];
    memory.device_bytes_read = memory.bytes_to_host = 0;
    memory.first_bytes_to_host.clear();
}

EXPORT void double_eager(bool eager) {
    LOCK;
    driver().settings.eager = eager;
}

EXPORT u64 double_is_eager() {
    LOCK;
    return driver().settings.eager;
}

EXPORT void double_busy(bool busy) {
    LOCK;
    driver().settings.busy = busy;
}

EXPORT void double_share_queues(bool shared) {
    LOCK;
    driver().settings.shared_queues = shared;
}

EXPORT void double_devices(int count) {
    LOCK;
    driver().settings.devices = count;
}

EXPORT void double_free_deadline(u32 millis) {
    LOCK;
    driver().settings.free_deadline_millis = millis;
}

EXPORT void double_spill(const char* kernel, int bytes) {
    LOCK;
    driver().settings.spills[kernel] = bytes;
}

EXPORT u64 double_count(const char* name) {
    LOCK;
    driver().counters["bytes_to_host"] = memory.bytes_to_host;
    driver().counters["device_bytes_read"] = memory.device_bytes_read;
    return driver().counters[name];
}

EXPORT void double_fail(const char* function, Status status) {
    LOCK;
    driver().settings.injected[function] = status;
}

EXPORT void double_stall(const char* kernel) {
    LOCK;
    driver().settings.stalled_kernel = kernel;
}

EXPORT void double_drop(const char* kernel) {
    LOCK;
    driver().settings.dropped_kernel = kernel;
}

EXPORT bool double_crossed(const u8* bytes, u64 count) {
    LOCK;
    auto& crossed = memory.first_bytes_to_host;
    return !crossed.empty() && memmem(crossed.data(), crossed.size(), bytes, count);
}

EXPORT u64 double_find(const u8* bytes, u64 count, bool pinned) {
    LOCK;
    for (const auto& [address, allocation] : memory.allocations) {
        if (allocation.is_pinned() == pinned) {
            if (void* found = memmem(allocation.bytes, allocation.length, bytes, count)) {
                return address + (static_cast<u8*>(found) - allocation.bytes);
            }
        }
    }
    return 0;
}

EXPORT void double_flip(u64 address, u8 mask) {
    LOCK;
    const Allocation* found = memory.find(address, 1);
    if (found) {
        *found->at(address) ^= mask;
    } else {
        fault(ILLEGAL_ADDRESS);
    }
}
