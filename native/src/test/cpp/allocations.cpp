// Memory that is allocated and freed on the host's call: device, managed and pinned.
#include "ipc.h"
#include "memory.h"
#include "pools.h"
#include "streams.h"

namespace {

constexpr u32 HOST_ALLOC_DEVICE_MAP = 2;

Status allocate(u64 length, Kind kind, u64& address) {
    if (length == 0) {
        return INVALID_VALUE;
    }
    const Allocation* made = memory.adopt(new_bytes(length), length, kind);
    if (!made) {
        return OUT_OF_MEMORY;
    }
    dirty(made->bytes, length);
    address = kind == Kind::PINNED ? reinterpret_cast<u64>(made->bytes) : made->address;
    return SUCCESS;
}

// Waits for all the work that is queued on the device, whether or not it uses this memory.
Status free_when_idle(const Allocation& allocation, std::unique_lock<std::mutex>& lock) {
    u64 address = allocation.address;
    if (Status status = await_device(allocation.device, driver().settings.free_deadline_millis, lock)) {
        return status;
    }
    Status status = memory.find(address, 1) ? withdraw_export(address) : INVALID_VALUE;
    if (status == SUCCESS) {
        memory.release(address);
    }
    return status;
}

}  // namespace

EXPORT Status cuMemAlloc_v2(u64* address, u64 length) {
    ENTER(NO_CAPTURE);
    return allocate(length, Kind::DEVICE, *address);
}

EXPORT Status cuMemAllocManaged(u64* address, u64 length, u32) {
    ENTER(NO_CAPTURE);
    return allocate(length, Kind::MANAGED, *address);
}

EXPORT Status cuMemHostAlloc(u64* host, u64 length, u32 flags) {
    ENTER(NO_CAPTURE);
    return flags & HOST_ALLOC_DEVICE_MAP ? allocate(length, Kind::PINNED, *host) : INVALID_VALUE;
}

EXPORT Status cuMemFree_v2(u64 address) {
    ENTER(NO_CAPTURE);
    const Allocation* found = memory.find(address, 1);
    if (!found || found->address != address || found->is_pinned() || found->kind == Kind::CHUNK) {
        return INVALID_VALUE;
    }
    return found->kind == Kind::POOLED ? free_to_pool_now(address) : free_when_idle(*found, lock);
}

EXPORT Status cuMemFreeHost(void* host) {
    ENTER(NO_CAPTURE);
    const Allocation* found = memory.find_pinned(host, 1);
    return found && found->bytes == host && found->kind == Kind::PINNED ? free_when_idle(*found, lock) : INVALID_VALUE;
}
