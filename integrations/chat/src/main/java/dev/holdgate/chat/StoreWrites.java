package dev.holdgate.chat;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.Invocation;
import dev.holdgate.spi.ResultScreen;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Makes {@code MEMORY_WRITE} acts of the changes to one store, which is known by its class. */
public record StoreWrites(Egress egress, Supplier<Intent> intent, Object store) {
    public static final String WRITE = "write";
    public static final String DELETE = "delete";

    /** Returns a request's intent with a store's destination in place of its own. */
    public static Intent redirected(Intent asked, String destination) {
        return Intent.recorded(
                destination,
                asked.purpose().orElse(null),
                asked.model().orElse(null),
                asked.tenant().orElse(null),
                asked.circumstances());
    }

    /** Makes the change if the policy allows it, and returns its result. A denial is thrown. */
    public <T> T perform(String verb, Callable<Map<String, ?>> arguments, Supplier<T> change) {
        Call outline = Call.of(ConsequenceClass.MEMORY_WRITE, "store")
                .at(store.getClass().getName())
                .doing(verb);
        return Invocation.perform(
                Gate.of(egress),
                intent.get(),
                outline,
                () -> outline.taking(Json.of(arguments.call())),
                change::get,
                _ -> false,
                ResultScreen.User.NO_RESULT);
    }

    /** Is {@link #perform} for a change with no result. */
    public void run(String verb, Callable<Map<String, ?>> arguments, Runnable change) {
        var _ = perform(verb, arguments, () -> {
            change.run();
            return true;
        });
    }
}
