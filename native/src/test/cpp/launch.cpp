// Compiles the kernels' source for the CPU, and launches it by name.
#include <string_view>
#include <tuple>
#include <utility>

#include "allocations.h"
#include "fibers.h"
#include "streams.h"

#define TEXT(token) #token
#define LINE_TEXT(line) TEXT(line)

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)
#define __syncthreads() barrier(__FILE__ ":" LINE_TEXT(__LINE__))
#define __ffsll __builtin_ffsll
#define __clzll __builtin_clzll

#include "kernels.cu"

namespace {

// Copies a kernel's arguments, as a launch does, and returns what each thread is to run.
using Binder = std::function<std::function<void()>(void** arguments)>;

template <typename... Parameters>
Binder binder(void (*kernel)(Parameters...)) {
    return [=](void** arguments) {
        std::tuple<Parameters...> values;
        std::apply([&](Parameters&... value) { (std::memcpy(&value, *arguments++, sizeof(value)), ...); }, values);
        return [=] { std::apply(kernel, values); };
    };
}

using Kernels = std::map<std::string, Binder>;

#define KERNEL(name) {#name, binder(name)},
Kernels& kernels = *new Kernels{
#include "kernel_names.h"
};

}  // namespace

EXPORT Status cuModuleLoadData(std::string** module, const char* ptx) {
    ENTER(CONTEXT);
    if (std::string_view(ptx).find("\n.version 8.0\n.target sm_75\n") == std::string_view::npos) {
        return UNSUPPORTED_PTX_VERSION;
    }
    *module = new std::string(ptx);
    driver().counters["handles"]++;
    return SUCCESS;
}

EXPORT Status cuModuleUnload(std::string* module) {
    ENTER(CONTEXT);
    delete module;
    driver().counters["handles"]--;
    return SUCCESS;
}

EXPORT Status cuModuleGetFunction(Kernels::value_type** function, const std::string* module, const char* name) {
    ENTER(CONTEXT);
    if (!kernels.contains(name) || module->find(std::string(".entry ") + name + "(") == std::string::npos) {
        return NOT_FOUND;
    }
    *function = &*kernels.find(name);
    return SUCCESS;
}

EXPORT Status cuLaunchKernel(const Kernels::value_type* function, u32 grid_x, u32 grid_y, u32 grid_z, u32 block_x,
                             u32 block_y, u32 block_z, u32 shared_bytes, void* stream, void** arguments, void** extra) {
    ENTER(CONTEXT);
    bool grid_fits = grid_x >= 1 && grid_x <= INT32_MAX && grid_y >= 1 && grid_y <= UINT16_MAX && grid_z == 1;
    if (!grid_fits || block_x != THREADS || block_y != 1 || block_z != 1 || shared_bytes != 0 || extra) {
        return INVALID_VALUE;
    }
    const std::string& name = function->first;
    driver().counters["launches:"]++;
    driver().counters["launches:" + name]++;
    return enqueue(stream, [=, thread = function->second(arguments)] {
        if (driver().stalled_kernel == name) {
            return false;
        }
        if (driver().dropped_kernel != name) {
            run_grid({grid_x, grid_y, 1}, thread);
        }
        return true;
    });
}
