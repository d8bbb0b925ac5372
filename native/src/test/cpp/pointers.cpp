// What the driver says about an address.
#include "memory.h"
#include "pools.h"

namespace {

// CUpointer_attribute.
enum Attribute {
    OWNER = 1,
    MEMORY_TYPE = 2,
    DEVICE_POINTER = 3,
    IS_MANAGED = 8,
    DEVICE_ORDINAL = 9,
    RANGE_START_ADDR = 11,
    RANGE_SIZE = 12,
    MAPPED = 13,
    MEMPOOL_HANDLE = 17,
};

constexpr u32 MEMORY_TYPE_HOST = 1;
constexpr u32 MEMORY_TYPE_DEVICE = 2;

// As it starts, it describes an address that the driver does not know.
struct Description {
    void* owner = nullptr;
    u32 memory_type = 0;
    u64 device_pointer = 0;
    bool managed = false;
    int device = NO_ORDINAL;
    u64 range_start = 0;
    u64 range_size = 0;
    bool mapped = false;
    void* pool = nullptr;
};

Description describe(u64 address) {
    Description is;
    const Allocation* pinned = memory.find_pinned(reinterpret_cast<void*>(address), 1);
    if (const Allocation* found = pinned ? pinned : memory.find(address, 1)) {
        bool has_context = found->kind != Kind::POOLED && found->kind != Kind::CHUNK;
        is.owner = has_context ? primary_context(found->device) : nullptr;
        is.memory_type = found->is_pinned() ? MEMORY_TYPE_HOST : MEMORY_TYPE_DEVICE;
        is.managed = found->kind == Kind::MANAGED;
        is.device = found->device;
        is.range_start = pinned ? reinterpret_cast<u64>(pinned->bytes) : found->address;
        is.range_size = found->known_length;
        is.mapped = true;
        is.pool = found->kind == Kind::POOLED ? pool_of(found->device) : nullptr;
        // cuda.h promises nothing for a chunk with no access, so only cuMemGetAccess tells.
        if (found->kind == Kind::CHUNK || found->access[current_device()] != NO_ACCESS) {
            is.device_pointer = found->address + (address - is.range_start);
        }
    }
    if (const auto* reservation = memory.find_reservation(address, 1)) {
        is.range_start = reservation->first;
        is.range_size = reservation->second;
    }
    return is;
}

Status put(void* to, auto value) {
    std::memcpy(to, &value, sizeof(value));
    return SUCCESS;
}

Status put_attribute(void* to, int attribute, const Description& is) {
    switch (attribute) {
        case OWNER:
            return put(to, is.owner);
        case MEMORY_TYPE:
            return put(to, is.memory_type);
        case DEVICE_POINTER:
            return put(to, is.device_pointer);
        case IS_MANAGED:
            return put(to, is.managed);
        case DEVICE_ORDINAL:
            return put(to, is.device);
        case RANGE_START_ADDR:
            return put(to, is.range_start);
        case RANGE_SIZE:
            return put(to, is.range_size);
        case MAPPED:
            return put(to, is.mapped);
        case MEMPOOL_HANDLE:
            return put(to, is.pool);
        default:
            return INVALID_VALUE;
    }
}

}  // namespace

// As with the real one, an unknown pointer succeeds, with null values.
EXPORT Status cuPointerGetAttributes(u32 count, const int* attributes, void** values, u64 address) {
    ENTER(CONTEXT);
    Description description = describe(address);
    for (u32 i = 0; i < count; i++) {
        if (Status status = put_attribute(values[i], attributes[i], description)) {
            return status;
        }
    }
    return SUCCESS;
}

EXPORT Status cuMemGetAddressRange_v2(u64* base, u64* length, u64 address) {
    ENTER(CONTEXT);
    const Allocation* found = memory.find(address, 1);
    if (!found) {
        return NOT_FOUND;
    }
    if (base) {
        *base = found->address;
    }
    if (length) {
        *length = found->known_length;
    }
    return SUCCESS;
}
