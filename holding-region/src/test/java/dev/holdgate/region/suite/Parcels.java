package dev.holdgate.region.suite;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.holdgate.Backend;
import dev.holdgate.spi.backend.BackendProvider;
import dev.holdgate.spi.backend.Parked;
import dev.holdgate.spi.backend.Regions;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Reaches the latest parked act's ciphertext and key, as a stray write or a heap dump would. */
public final class Parcels {
    private volatile Parked latest;
    public volatile Runnable whileParking = () -> {};

    public BackendProvider watching(Backend backend) {
        return (platform, onFault) -> {
            Regions pool = ((BackendProvider) backend).open(platform, onFault);
            return (Regions) Proxy.newProxyInstance(
                    Regions.class.getClassLoader(), new Class<?>[] {Regions.class}, (_, method, arguments) -> {
                        try {
                            Object result = method.invoke(pool, arguments);
                            if (result instanceof Parked parked) {
                                latest = parked;
                                whileParking.run();
                            }
                            return result;
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
        };
    }

    public MemorySegment ciphertext() {
        return (MemorySegment) field(latest, "ciphertext", "ciphertext");
    }

    /** Returns the key's own array, and no copy. */
    public byte[] key() {
        return (byte[]) field(latest, "ciphertext", "key", "bytes");
    }

    /** Changes one bit. A negative offset counts from the end. */
    public void flip(long offset) {
        long at = Math.floorMod(offset, ciphertext().byteSize());
        ciphertext().set(JAVA_BYTE, at, (byte) (ciphertext().get(JAVA_BYTE, at) ^ 1));
    }

    static Object field(Object root, String... path) {
        Object object = root;
        for (String name : path) {
            try {
                object = ReflectionSupport.tryToReadFieldValue(
                                ReflectionSupport.findFields(
                                                object.getClass(),
                                                field -> field.getName().equals(name),
                                                HierarchyTraversalMode.TOP_DOWN)
                                        .getFirst(),
                                object)
                        .get();
            } catch (Exception e) {
                throw new IllegalStateException(name, e);
            }
        }
        return object;
    }
}
