// Modules, and the launch of their kernels.
#include <string_view>

#include "fibers.h"
#include "kernels.h"
#include "streams.h"

constexpr int ATTRIBUTE_LOCAL_SIZE_BYTES = 3;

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
    if (!kernel_table().contains(name) || module->ptx.find(std::string(".entry ") + name + "(") == std::string::npos) {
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
    return enqueue(stream, Engine::KERNEL, [=, thread = kernel_table().at(name)(arguments)] {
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
