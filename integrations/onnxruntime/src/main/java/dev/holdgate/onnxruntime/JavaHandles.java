package dev.holdgate.onnxruntime;

import ai.onnxruntime.OnnxTensorLike;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtSession;
import java.lang.reflect.Field;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the native pointers behind ONNX Runtime's Java objects. Their fields are not public, and a wrong pointer would
 * crash the JVM, so only the versions that have been tested are read.
 *
 * <p>Those are 1.16.0, 1.16.3, 1.17.3, 1.18.0, 1.19.2, 1.20.0, 1.21.1, 1.22.0, 1.23.2, 1.24.2, 1.26.0, 1.28.0 and
 * 1.29.0, and {@code onnxruntime_gpu} 1.25.1, 1.27.0 and 1.29.0, all on Linux x86-64 with the CPU provider.
 */
final class JavaHandles {
    private static final int OLDEST_MINOR = 16;
    private static final int NEWEST_MINOR = 29;
    private static final Pattern VERSION = Pattern.compile("1\\.(\\d{1,4})\\.\\d+");

    private final Field api;
    private final Field session;
    private final Field tensor;

    /** Null in the versions whose tensors do not record it. */
    private final @Nullable Field tensorClosed;

    /** @throws IllegalStateException if the runtime on the class path is not supported */
    JavaHandles() {
        String version = OrtEnvironment.getEnvironment().getVersion();
        requireSupported(version);
        try {
            api = open(
                    Class.forName("ai.onnxruntime.OnnxRuntime", true, OrtSession.class.getClassLoader()),
                    "ortApiHandle");
            session = open(OrtSession.class, "nativeHandle");
            tensor = open(OnnxTensorLike.class, "nativeHandle");
            tensorClosed = version.startsWith("1.16.") ? null : open(OnnxTensorLike.class, "closed");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "the Java classes of ONNX Runtime " + version + " are not those of its official release", e);
        }
    }

    static void requireSupported(String version) {
        Matcher parts = VERSION.matcher(version);
        int minor = parts.matches() ? Integer.parseInt(parts.group(1)) : -1;
        if (minor < OLDEST_MINOR || minor > NEWEST_MINOR) {
            throw new IllegalStateException("Holdgate supports ONNX Runtime 1.%d to 1.%d, not %s"
                    .formatted(OLDEST_MINOR, NEWEST_MINOR, version));
        }
    }

    /** Returns the {@code OrtApi*} that the Java API itself calls. */
    long api() {
        return (long) read(api, null);
    }

    /** Returns the {@code OrtSession*}. */
    long of(OrtSession open) {
        return (long) read(session, open);
    }

    /** Returns the {@code OrtValue*}. */
    long of(String name, OnnxTensorLike input) {
        if (tensorClosed != null && (boolean) read(tensorClosed, input)) {
            throw new IllegalStateException("the input '" + name + "' is closed");
        }
        return (long) read(tensor, input);
    }

    private static Field open(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static Object read(Field field, @Nullable Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("ONNX Runtime's " + field.getName() + " cannot be read", e);
        }
    }
}
