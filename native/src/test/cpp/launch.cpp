// Compiles the kernels' source for the CPU, and launches it by name.
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "fibers.h"
#include "memory.h"
#include "shared_memory.h"
#include "streams.h"

#define TEXT(token) #token
#define LINE_TEXT(line) TEXT(line)

#define __global__
#define __device__
#define __shared__ SHARED_VARIABLE
#define __grid_constant__ &
#define __launch_bounds__(...)
#define __syncthreads() barrier(__FILE__ ":" LINE_TEXT(__LINE__))
#define __ffsll __builtin_ffsll
#define __clzll __builtin_clzll

#include "kernels.cu"

namespace {

// Copies a kernel's arguments, as a launch does, and returns what each thread is to run.
using Binder = std::function<std::function<void()>(void** arguments)>;

constexpr size_t MAX_PARAMETER_BYTES = 4096;
constexpr int ATTRIBUTE_LOCAL_SIZE_BYTES = 3;

template <typename... Values>
constexpr size_t parameter_bytes() {
    size_t end = 0;
    ((end = round_up(end, alignof(Values)) + sizeof(Values)), ...);
    return end;
}

// A __grid_constant__ parameter is a reference here, so all the threads read one copy.
template <typename... Parameters>
Binder binder(void (*kernel)(Parameters...)) {
    static_assert(parameter_bytes<std::decay_t<Parameters>...>() <= MAX_PARAMETER_BYTES,
                  "a kernel's parameters must fit in 4096 bytes");
    return [=](void** arguments) {
        std::tuple<std::decay_t<Parameters>...> values;
        std::apply([&](auto&... value) { (std::memcpy(&value, *arguments++, sizeof(value)), ...); }, values);
        return [=] { std::apply(kernel, values); };
    };
}

using Kernels = std::map<std::string, Binder>;

#define KERNEL(name) {#name, binder(name)},
Kernels& kernels = *new Kernels{
#include "kernel_names.h"
};

}  // namespace

struct Function {
    std::string name;
    int device;
};

struct Module {
    std::string ptx;
    int device;
    std::map<std::string, Function> functions;
};

EXPORT Status cuModuleLoadData(Module** module, const char* ptx) {
    ENTER(CONTEXT);
    if (std::string_view(ptx).find("\n.version 8.0\n.target sm_75\n") == std::string_view::npos) {
        return UNSUPPORTED_PTX_VERSION;
    }
    *module = new Module{ptx, current_device(), {}};
    driver().counters["handles"]++;
    return SUCCESS;
}

EXPORT Status cuModuleUnload(Module* module) {
    ENTER(CONTEXT);
    delete module;
    driver().counters["handles"]--;
    return SUCCESS;
}

EXPORT Status cuModuleGetFunction(Function** function, Module* module, const char* name) {
    ENTER(CONTEXT);
    if (!kernels.contains(name) || module->ptx.find(std::string(".entry ") + name + "(") == std::string::npos) {
        return NOT_FOUND;
    }
    *function = &(module->functions[name] = {name, module->device});
    return SUCCESS;
}

EXPORT Status cuFuncGetAttribute(int* value, int attribute, const Function* function) {
    ENTER(CONTEXT);
    if (!function || attribute != ATTRIBUTE_LOCAL_SIZE_BYTES) {
        return function ? INVALID_VALUE : INVALID_HANDLE;
    }
    *value = driver().settings.spills[function->name];
    return SUCCESS;
}

EXPORT Status cuLaunchKernel(const Function* function, u32 grid_x, u32 grid_y, u32 grid_z, u32 block_x, u32 block_y,
                             u32 block_z, u32 shared_bytes, void* handle, void** arguments, void** extra) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    if (function->device != current_device() || stream->device != current_device()) {
        return INVALID_HANDLE;
    }
    bool grid_fits = grid_x >= 1 && grid_x <= INT32_MAX && grid_y >= 1 && grid_y <= UINT16_MAX && grid_z == 1;
    if (!grid_fits || block_x != THREADS || block_y != 1 || block_z != 1 || shared_bytes != 0 || extra) {
        return INVALID_VALUE;
    }
    const std::string& name = function->name;
    driver().counters["launches:"]++;
    driver().counters["launches:" + name]++;
    return enqueue(stream, Engine::KERNEL, [=, thread = kernels.at(name)(arguments)] {
        if (driver().settings.stalled_kernel == name) {
            return false;
        }
        if (driver().settings.dropped_kernel != name) {
            u64 residue = run_grid({grid_x, grid_y, 1}, thread);
            driver().raise("shared_residue:", residue);
            driver().raise("shared_residue:" + name, residue);
        }
        return true;
    });
}
