package dev.holdgate.boot;

import dev.holdgate.Intent;

/** The one bean that says whose request this is, where {@code holdgate.tenant-claim} cannot, or not alone. */
@FunctionalInterface
public interface IntentCustomizer {
    /**
     * Returns the intent with this request's tenant, labels or anything else. It runs on the thread on which the application
     * makes the request, so it may read thread-locals. It may run several times for a request, and should be quick. If it
     * throws, the request fails before any model is asked.
     *
     * @param intent has what the properties give, and the request's ID if that is known
     */
    Intent customize(Intent intent);
}
