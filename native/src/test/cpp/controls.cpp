// What tests can ask of the double, and do to it. DriverDouble.java documents each.
#include "allocations.h"
#include "fibers.h"

#define LOCK std::lock_guard lock(driver().mutex)

EXPORT void double_reset(u64 seed) {
    LOCK;
    Driver& state = driver();
    state.injected.clear();
    state.sticky = SUCCESS;
    state.stalled_kernel = state.dropped_kernel = "";
    seed_order(seed);
}

EXPORT void double_restart_counts() {
    LOCK;
    std::erase_if(driver().counters, [](auto& counter) { return counter.first.starts_with("launches:"); });
    driver().counters["synchronisations"] = 0;
    memory.device_bytes_read = memory.bytes_to_host = 0;
    memory.first_bytes_to_host.clear();
}

EXPORT u64 double_count(const char* name) {
    LOCK;
    driver().counters["bytes_to_host"] = memory.bytes_to_host;
    driver().counters["device_bytes_read"] = memory.device_bytes_read;
    return driver().counters[name];
}

EXPORT void double_fail(const char* function, Status status) {
    LOCK;
    driver().injected[function] = status;
}

EXPORT void double_stall(const char* kernel) {
    LOCK;
    driver().stalled_kernel = kernel;
}

EXPORT void double_drop(const char* kernel) {
    LOCK;
    driver().dropped_kernel = kernel;
}

EXPORT bool double_crossed(const u8* bytes, u64 count) {
    LOCK;
    auto& crossed = memory.first_bytes_to_host;
    return !crossed.empty() && memmem(crossed.data(), crossed.size(), bytes, count);
}

EXPORT u64 double_find(const u8* bytes, u64 count, bool pinned) {
    LOCK;
    for (const auto& [address, allocation] : memory.allocations) {
        if ((allocation.kind == Kind::PINNED) == pinned) {
            if (void* found = memmem(allocation.bytes, allocation.length, bytes, count)) {
                return address + (static_cast<u8*>(found) - allocation.bytes);
            }
        }
    }
    return 0;
}

EXPORT void double_flip(u64 address, u8 mask) {
    LOCK;
    store<u8>(address, load<u8>(address) ^ mask);
}
