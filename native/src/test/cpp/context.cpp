// The devices, their primary contexts, and the errors that stick to them.
#include <cstdio>
#include <utility>
#include <vector>

#include "driver.h"
#include "streams.h"

namespace {

constexpr int CAPTURE_MODE_GLOBAL = 0;

thread_local std::vector<void*> contexts;
thread_local int capture_mode = CAPTURE_MODE_GLOBAL;

// A primary context's handle is the address of its count.
u64 retains[MAX_DEVICES];

bool is_sticky(Status status) {
    return status == ILLEGAL_ADDRESS || status == MISALIGNED_ADDRESS || status == LAUNCH_FAILED;
}

}  // namespace

Driver& driver() {
    static Driver& instance = *new Driver;  // Never destroyed: threads may outlive main.
    return instance;
}

void* primary_context(int device) {
    return &retains[device];
}

void* current_context() {
    return contexts.empty() ? nullptr : contexts.back();
}

int current_device() {
    for (int device = 0; device < MAX_DEVICES; device++) {
        if (current_context() == primary_context(device) && retains[device] > 0) {
            return device;
        }
    }
    return NO_ORDINAL;
}

bool is_device(int ordinal) {
    return ordinal >= 0 && ordinal < driver().settings.devices;
}

void fault(Status status) {
    if (driver().sticky == SUCCESS) {
        driver().sticky = status;
    }
}

Status admit(const char* function, Needs needs) {
    Driver& state = driver();
    run_ahead();
    state.counters[std::string("calls:") + function]++;
    if (auto injected = state.settings.injected.extract(function)) {
        if (is_sticky(injected.mapped())) {
            fault(injected.mapped());
        }
        return injected.mapped();
    }
    if (needs >= INIT && !state.initialised) {
        return NOT_INITIALIZED;
    }
    if (needs >= CONTEXT && current_device() == NO_ORDINAL) {
        return INVALID_CONTEXT;
    }
    if (needs >= NO_CAPTURE && state.captures > 0 && capture_mode == CAPTURE_MODE_GLOBAL) {
        return STREAM_CAPTURE_UNSUPPORTED;
    }
    return needs >= CONTEXT ? state.sticky : SUCCESS;
}

EXPORT Status cuInit(u32 flags) {
    ENTER(NOTHING);
    driver().initialised = true;
    return flags == 0 ? SUCCESS : INVALID_VALUE;
}

EXPORT Status cuDriverGetVersion(int* version) {
    ENTER(NOTHING);
    *version = 12000;
    return SUCCESS;
}

EXPORT Status cuGetErrorName(int status, const char** name) {
    static const std::map<int, const char*> names = {
        {INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
        {OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
        {NO_DEVICE, "CUDA_ERROR_NO_DEVICE"},
        {INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE"},
        {INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT"},
        {MAP_FAILURE, "CUDA_ERROR_MAP_FAILED"},
        {UNSUPPORTED_PTX_VERSION, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"},
        {INVALID_HANDLE, "CUDA_ERROR_INVALID_HANDLE"},
        {NOT_FOUND, "CUDA_ERROR_NOT_FOUND"},
        {ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"},
        {LAUNCH_TIMEOUT, "CUDA_ERROR_LAUNCH_TIMEOUT"},
        {HOST_MEMORY_ALREADY_REGISTERED, "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED"},
        {HOST_MEMORY_NOT_REGISTERED, "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED"},
        {MISALIGNED_ADDRESS, "CUDA_ERROR_MISALIGNED_ADDRESS"},
        {LAUNCH_FAILED, "CUDA_ERROR_LAUNCH_FAILED"},
    };
    *name = names.contains(status) ? names.at(status) : nullptr;
    return *name ? SUCCESS : INVALID_VALUE;
}

EXPORT Status cuDeviceGetCount(int* count) {
    ENTER(INIT);
    *count = driver().settings.devices;
    return SUCCESS;
}

EXPORT Status cuDeviceGet(int* device, int ordinal) {
    ENTER(INIT);
    *device = ordinal;
    return is_device(ordinal) ? SUCCESS : INVALID_DEVICE;
}

EXPORT Status cuDeviceGetName(char* name, int capacity, int device) {
    ENTER(INIT);
    std::snprintf(name, capacity, "Holdgate driver double");
    return is_device(device) ? SUCCESS : INVALID_DEVICE;
}

EXPORT Status cuDevicePrimaryCtxRetain(void** context, int device) {
    ENTER(INIT);
    if (!is_device(device)) {
        return INVALID_DEVICE;
    }
    retains[device]++;
    driver().counters["retains"]++;
    *context = primary_context(device);
    return SUCCESS;
}

EXPORT Status cuDevicePrimaryCtxRelease_v2(int device) {
    ENTER(INIT);
    if (device < 0 || device >= MAX_DEVICES || retains[device] == 0) {
        return INVALID_CONTEXT;
    }
    retains[device]--;
    driver().counters["retains"]--;
    return SUCCESS;
}

// Any pointer passes for a context here, so that a test can pose as a framework with its own.
EXPORT Status cuCtxPushCurrent_v2(void* context) {
    ENTER(INIT);
    contexts.push_back(context);
    return SUCCESS;
}

EXPORT Status cuCtxPopCurrent_v2(void** context) {
    ENTER(INIT);
    if (contexts.empty()) {
        return INVALID_CONTEXT;
    }
    if (context) {
        *context = contexts.back();
    }
    contexts.pop_back();
    return SUCCESS;
}

EXPORT Status cuCtxGetCurrent(void** context) {
    ENTER(INIT);
    *context = current_context();
    return SUCCESS;
}

EXPORT Status cuThreadExchangeStreamCaptureMode(int* mode) {
    ENTER(INIT);
    std::swap(*mode, capture_mode);
    return SUCCESS;
}
