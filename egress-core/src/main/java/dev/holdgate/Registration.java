package dev.holdgate;

/** A buffer that the GPU may write to directly. See {@link Egress#register}. */
public interface Registration extends AutoCloseable {
    /**
     * Waits for the copies that are under way, and unlocks the buffer. It stays usable as a destination. It can be
     * repeated. One that is still open is closed when the controller frees its pool.
     */
    @Override
    void close();
}
