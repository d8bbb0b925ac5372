// Memory as the device sees it. Every device address lies in a mapping with no access, so the host faults if it touches
// one, and so does a kernel that goes round load and store. The bytes themselves lie elsewhere.
#pragma once

#include <cstring>
#include <vector>

#include "driver.h"

constexpr u64 PAGE_BYTES = 4096;
constexpr u64 GRANULE_BYTES = 2 << 20;
constexpr u64 CAPACITY_BYTES = 16ull << 30;

enum class Kind { DEVICE, POOLED, CHUNK, MANAGED, PINNED, REGISTERED };

// CUmemAccess_flags.
enum Access : u32 { NO_ACCESS = 0, READ = 1, READ_WRITE = 3 };

// Kernels and memsets run on a device's processors. Copies have engines of their own, which reach every device.
enum class Engine { KERNEL, COPY };

// The piece of queued work that is running.
struct Accessor {
    int device;
    Engine engine;
    u64 serial;
};

// The two lengths differ only for memory that is allocated or freed in stream order.
struct Allocation {
    u64 address = 0;
    u64 length = 0;        // What the device can reach now.
    u64 known_length = 0;  // What the host's calls see.
    u8* bytes = nullptr;   // For pinned memory, this is the host's pointer.
    Kind kind = Kind::DEVICE;
    int device = 0;
    Access access[MAX_DEVICES]{};
    u64 last_serial = UINT64_MAX;  // Work that was queued later than this came after its free.

    bool holds(u64 start, u64 count) const { return start - address < length && count <= length - (start - address); }

    u8* at(u64 start) const { return bytes + (start - address); }

    bool is_on_device() const { return kind <= Kind::CHUNK; }

    bool is_pinned() const { return kind >= Kind::PINNED; }
};

struct Memory {
    static const Allocation NONE;

    std::map<u64, Allocation> allocations;
    std::map<u64, u64> reservations;  // The length of each range of virtual addresses, by its start.
    Accessor accessor{};
    const Allocation* recent[2]{&NONE, &NONE};  // The last read and the last written.
    u64 device_bytes_read = 0;
    u64 bytes_to_host = 0;
    std::vector<u8> first_bytes_to_host;

    // Gives bytes a new address on the current device. Returns null if there are no bytes or no addresses.
    Allocation* adopt(u8* bytes, u64 length, Kind kind);

    // Ends what adopt began, and unmaps the bytes unless they were only registered.
    void release(u64 address);

    // These find a range as the host's calls see it.
    Allocation* find(u64 address, u64 count);
    Allocation* find_pinned(const void* host, u64 count);
    const std::pair<const u64, u64>* find_reservation(u64 address, u64 count) const;

    void begin(Accessor work);
    void note_crossing(const void* bytes, u64 count);

    // Checks an access by the running work, and faults if it is a bad one.
    const Allocation* reach(u64 address, u64 count, u64 alignment, bool writing) {
        if (address % alignment != 0) {
            fault(MISALIGNED_ADDRESS);
            return nullptr;
        }
        return recent[writing]->holds(address, count) ? recent[writing] : reach_another(address, count, writing);
    }

private:
    Allocation* below(u64 address);
    const Allocation* reach_another(u64 address, u64 count, bool writing);
};

inline Memory& memory = *new Memory;

constexpr u64 round_up(u64 value, u64 unit) {
    return (value + unit - 1) / unit * unit;
}

// Returns device addresses that have never been used, or 0.
u64 new_addresses(u64 length, u64 alignment);

// Returns bytes to back device memory, or null.
u8* new_bytes(u64 length);

// Fills the start of new memory with something other than zeros.
void dirty(u8* bytes, u64 length);

template <typename T>
T load(u64 address) {
    T value{};
    if (const Allocation* from = memory.reach(address, sizeof(T), alignof(T), false)) {
        std::memcpy(&value, from->at(address), sizeof(T));
        memory.device_bytes_read += from->is_on_device() ? sizeof(T) : 0;
    }
    return value;
}

template <typename T>
void store(u64 address, T value) {
    if (const Allocation* to = memory.reach(address, sizeof(T), alignof(T), true)) {
        std::memcpy(to->at(address), &value, sizeof(T));
        if (!to->is_on_device()) {
            memory.note_crossing(&value, sizeof(T));
        }
    }
}
