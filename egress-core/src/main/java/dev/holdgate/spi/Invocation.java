package dev.holdgate.spi;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Refusal;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An {@link Action} made of two functions, for a call whose effect gives a result. */
public final class Invocation<T extends @Nullable Object> implements Action {
    private final Call outline;
    private final Callable<Call> observer;
    private final Callable<T> effect;
    private final Predicate<Exception> notStarted;
    private final ResultScreen.User screening;
    private @Nullable Supplier<T> result;

    private Invocation(
            Call outline,
            Callable<Call> observer,
            Callable<T> effect,
            Predicate<Exception> notStarted,
            ResultScreen.User screening) {
        this.screening = screening;
        this.outline = outline;
        this.observer = observer;
        this.effect = effect;
        this.notStarted = notStarted;
    }

    /**
     * Returns the effect's result, or throws {@link NotReleasedException}. What the effect throws leaves the act in
     * doubt.
     *
     * @param observer describes the call, with all that the effect sends as its arguments. The policy reads those as
     *     {@code args}, and they are never logged. It runs for the PED and again for the sink, so it must read whatever
     *     could have changed, and change nothing.
     */
    public static <T extends @Nullable Object> T perform(
            Gate gate, Intent intent, Call outline, Callable<Call> observer, Callable<T> effect) {
        return Invocation.<T>perform(gate, intent, outline, observer, effect, _ -> false);
    }

    /**
     * Does the same for an effect that can fail before anything has happened.
     *
     * @param notStarted tells whether what the effect threw proves that, in which case the act is denied
     */
    public static <T extends @Nullable Object> T perform(
            Gate gate,
            Intent intent,
            Call outline,
            Callable<Call> observer,
            Callable<T> effect,
            Predicate<Exception> notStarted) {
        return Invocation.<T>perform(gate, intent, outline, observer, effect, notStarted, ResultScreen.User.UNABLE);
    }

    /** Does the same for a call that may be made under content rules for its result. */
    public static <T extends @Nullable Object> T perform(
            Gate gate,
            Intent intent,
            Call outline,
            Callable<Call> observer,
            Callable<T> effect,
            Predicate<Exception> notStarted,
            ResultScreen.User screening) {
        Invocation<T> invocation = new Invocation<>(outline, observer, effect, notStarted, screening);
        var _ = gate.perform(invocation, intent).orElseThrow();
        return requireNonNull(invocation.result).get();
    }

    @Override
    public Call outline() {
        return outline;
    }

    @Override
    public Call observe() throws Exception {
        return observer.call();
    }

    @Override
    public void screenResult(ResultScreen screen) throws Refusal {
        screening.use(screen);
    }

    @Override
    public Effect effect(Call approved, Guard guard) {
        try {
            T value = effect.call();
            result = () -> value;
            return Effect.DONE;
        } catch (Exception failure) {
            return notStarted.test(failure) ? new Effect.NotStarted(failure) : new Effect.Unknown(failure);
        }
    }
}
