// The host's own memory, pinned for a while. Its device address differs from the host's, as cuda.h allows.
#include "memory.h"

namespace {

constexpr u32 REGISTER_PORTABLE = 1;
constexpr u32 REGISTER_DEVICE_MAP = 2;
constexpr u32 REGISTER_READ_ONLY = 8;

bool overlaps_pinned(const u8* host, u64 length) {
    return std::ranges::any_of(memory.allocations, [=](auto& entry) {
        const Allocation& other = entry.second;
        return other.is_pinned() && host < other.bytes + other.length && other.bytes < host + length;
    });
}

// The flags of each registration, by its device address.
auto& registrations = *new std::map<u64, u32>;

}  // namespace

EXPORT Status cuMemHostRegister_v2(u8* host, u64 length, u32 flags) {
    ENTER(NO_CAPTURE);
    if (!host || length == 0 || flags & ~(REGISTER_PORTABLE | REGISTER_DEVICE_MAP | REGISTER_READ_ONLY)) {
        return INVALID_VALUE;
    }
    if (overlaps_pinned(host, length)) {
        return HOST_MEMORY_ALREADY_REGISTERED;
    }
    Allocation* made = memory.adopt(host, length, Kind::REGISTERED);
    if (!made) {
        return OUT_OF_MEMORY;
    }
    for (int device = 0; device < MAX_DEVICES; device++) {
        bool mapped = device == made->device || flags & REGISTER_PORTABLE;
        made->access[device] = !mapped ? NO_ACCESS : flags & REGISTER_READ_ONLY ? READ : READ_WRITE;
    }
    registrations[made->address] = flags;
    return SUCCESS;
}

// It does not wait, so work that is still queued on the memory faults.
EXPORT Status cuMemHostUnregister(u8* host) {
    ENTER(NO_CAPTURE);
    const Allocation* found = memory.find_pinned(host, 1);
    if (!found || found->kind != Kind::REGISTERED) {
        return HOST_MEMORY_NOT_REGISTERED;
    }
    if (found->bytes != host) {
        return INVALID_VALUE;
    }
    registrations.erase(found->address);
    memory.release(found->address);
    return SUCCESS;
}

EXPORT Status cuMemHostGetDevicePointer_v2(u64* address, u8* host, u32 flags) {
    ENTER(CONTEXT);
    const Allocation* found = memory.find_pinned(host, 1);
    if (!found || flags != 0 ||
        (found->kind == Kind::REGISTERED && !(registrations.at(found->address) & REGISTER_DEVICE_MAP))) {
        return INVALID_VALUE;
    }
    *address = found->address + (host - found->bytes);
    return SUCCESS;
}
