package dev.holdgate.onnxruntime;

/**
 * The functions of {@code struct OrtApi} that are called, each with its place in {@code onnxruntime_c_api.h}. A new
 * version of the runtime only appends to that struct.
 */
enum OrtFunction {
    GET_ERROR_CODE(1),
    GET_ERROR_MESSAGE(2),
    IS_TENSOR(50),
    GET_TENSOR_MUTABLE_DATA(51),
    GET_TENSOR_ELEMENT_TYPE(60),
    GET_DIMENSIONS_COUNT(61),
    GET_DIMENSIONS(62),
    GET_TENSOR_TYPE_AND_SHAPE(65),
    CREATE_MEMORY_INFO(68),
    MEMORY_INFO_GET_NAME(71),
    MEMORY_INFO_GET_ID(72),
    ALLOCATOR_FREE(76),
    ALLOCATOR_GET_INFO(77),
    GET_ALLOCATOR_WITH_DEFAULT_OPTIONS(78),
    RELEASE_STATUS(93),
    RELEASE_MEMORY_INFO(94),
    RELEASE_VALUE(96),
    RELEASE_TENSOR_TYPE_AND_SHAPE_INFO(99),
    CREATE_ALLOCATOR(131),
    RELEASE_ALLOCATOR(132),
    RUN_WITH_BINDING(133),
    CREATE_IO_BINDING(134),
    RELEASE_IO_BINDING(135),
    BIND_INPUT(136),
    BIND_OUTPUT_TO_DEVICE(138),
    GET_BOUND_OUTPUT_VALUES(140),
    GET_TENSOR_MEMORY_INFO(194),
    SYNCHRONIZE_BOUND_INPUTS(202),
    SYNCHRONIZE_BOUND_OUTPUTS(203),
    MEMORY_INFO_GET_DEVICE_TYPE(225);

    final int index;

    OrtFunction(int index) {
        this.index = index;
    }
}
