package dev.holdgate.chat;

import java.util.function.Supplier;

/**
 * A proxy that a container has put in the place of a model, a tool or a store. An application that decorates one itself
 * means its own intent to count, so its decorator replaces the container's.
 */
public interface GovernedByDefault {
    /** Gives the ungoverned object, to decorators alone. Spring would swap it for the proxy if it were returned directly. */
    Supplier<Object> holdgateTarget();

    /** Returns the object behind such a proxy, or else the one that it is given. */
    @SuppressWarnings("unchecked") // The target has every type of its proxy but the marks.
    static <T> T unwrap(T object) {
        return object instanceof GovernedByDefault proxy
                ? (T) proxy.holdgateTarget().get()
                : object;
    }
}
