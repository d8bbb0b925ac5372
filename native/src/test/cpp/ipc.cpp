// Exporting moves an allocation's bytes into a memory file, which another process opens through /proc. Each process that
// has it open holds a shared lock on the file, so one that dies lets go.
#include "ipc.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "memory.h"

struct IpcHandle {
    u64 process;
    u64 file;
    u64 length;
    u64 nonce;
    u64 unused[4];

    bool operator==(const IpcHandle&) const = default;

    // The name ties the rest to the file, so a damaged handle, or one whose memory was freed, opens nothing.
    std::string file_name() const { return "cuda-ipc-" + std::to_string(nonce) + "-" + std::to_string(length); }
};

static_assert(sizeof(IpcHandle) == 64);

namespace {

constexpr u32 LAZY_ENABLE_PEER_ACCESS = 1;

struct Import {
    IpcHandle handle;
    int file;
    u64 references;
};

// Both are by device address.
auto& exports = *new std::map<u64, IpcHandle>;
auto& imports = *new std::map<u64, Import>;

Status share(const Allocation& allocation) {
    std::random_device random;
    IpcHandle handle{u64(getpid()), 0, allocation.length, u64(random()) << 32 | random(), {}};
    int file = memfd_create(handle.file_name().c_str(), MFD_CLOEXEC);
    if (write(file, allocation.bytes, handle.length) != ssize_t(handle.length) ||
        mmap(allocation.bytes, handle.length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
        close(file);
        return MAP_FAILURE;
    }
    handle.file = file;
    exports[allocation.address] = handle;
    return SUCCESS;
}

Status attach(const IpcHandle& handle, u64& address) {
    std::string path = "/proc/" + std::to_string(handle.process) + "/fd/" + std::to_string(handle.file);
    std::error_code absent;
    if (std::filesystem::read_symlink(path, absent) != "/memfd:" + handle.file_name() + " (deleted)") {
        return INVALID_HANDLE;
    }
    int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    void* bytes = flock(file, LOCK_SH | LOCK_NB) == 0
                      ? mmap(nullptr, handle.length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    const Allocation* made = memory.adopt(static_cast<u8*>(bytes), handle.length, Kind::DEVICE);
    if (!made) {
        close(file);
        return MAP_FAILURE;
    }
    imports[address = made->address] = {handle, file, 1};
    return SUCCESS;
}

}  // namespace

Status withdraw_export(u64 address) {
    if (auto found = exports.find(address); found != exports.end()) {
        if (flock(found->second.file, LOCK_EX | LOCK_NB) != 0) {
            return INVALID_VALUE;
        }
        close(found->second.file);
        exports.erase(found);
    }
    return imports.contains(address) ? INVALID_VALUE : SUCCESS;
}

// A real driver also exports a size that is no multiple of 2 MiB, and with it whatever shares its last granule.
EXPORT Status cuIpcGetMemHandle(IpcHandle* handle, u64 address) {
    ENTER(CONTEXT);
    const Allocation* found = memory.find(address, 1);
    if (!found || found->address != address || found->kind != Kind::DEVICE || found->length % GRANULE_BYTES != 0 ||
        imports.contains(address)) {
        return INVALID_VALUE;
    }
    Status status = exports.contains(address) ? SUCCESS : share(*found);
    if (status == SUCCESS) {
        *handle = exports[address];
    }
    return status;
}

EXPORT Status cuIpcOpenMemHandle_v2(u64* address, IpcHandle handle, u32 flags) {
    ENTER(NO_CAPTURE);
    if (flags != LAZY_ENABLE_PEER_ACCESS) {
        return INVALID_VALUE;
    }
    if (handle.process == u64(getpid())) {
        return INVALID_CONTEXT;
    }
    for (auto& [opened_at, opened] : imports) {
        if (opened.handle == handle) {
            opened.references++;
            *address = opened_at;
            return SUCCESS;
        }
    }
    return attach(handle, *address);
}

EXPORT Status cuIpcCloseMemHandle(u64 address) {
    ENTER(NO_CAPTURE);
    auto found = imports.find(address);
    if (found == imports.end()) {
        return INVALID_VALUE;
    }
    if (--found->second.references == 0) {
        memory.release(address);
        close(found->second.file);
        imports.erase(found);
    }
    return SUCCESS;
}
