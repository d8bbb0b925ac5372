package dev.holdgate.spi;

import dev.holdgate.DType;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.StreamCutException;
import dev.holdgate.data.Internal;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.state.Store;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A controller, as the integrations use it. Any thread may call. */
public interface Gate {
    /** Returns a controller's gate. */
    static Gate of(Egress egress) {
        return egress.unwrap(Gate.class);
    }

    /**
     * Takes an action through the PED and the sink, and lets it take effect on the calling thread. It waits for any
     * review. An interrupt cancels the act, and stays set.
     */
    Performed perform(Action action, Intent intent);

    /**
     * Returns the {@linkplain dev.holdgate.spi.term.Term#value value} that a policy term has for such a call, from the
     * rules that apply to it or might once all its arguments are known. Returns null if there is none. It records and
     * grants nothing.
     */
    @Nullable
    Json termValue(String key, Call outline, Intent intent) throws Refusal;

    /**
     * Opens the act for an answer that a model elsewhere is about to be asked for, and waits for the policy's decision. Its
     * destination has the type {@code caller}.
     *
     * @param receiver gets what is released, on the writer's thread. It should not block.
     * @throws StreamCutException if the request is denied
     */
    @Internal
    AnswerStream answer(Intent intent, AnswerStream.Request request, Consumer<? super AnswerStream.Piece> receiver)
            throws StreamCutException;

    /**
     * Asks, before a model is, whether a tensor that it is to make is sure to be denied: by the rules, a revocation or a spent
     * budget. Such a denial is logged as an act. Nothing is granted, so the tensor itself is still to be judged.
     *
     * @param shape null if it is not known yet
     * @param intent whose destination has the type {@code caller}
     */
    @Internal
    Optional<Outcome.Denied> precheck(DType dtype, long @Nullable [] shape, Intent intent);

    /** Returns where an integration keeps what it must remember. */
    @Internal
    Store store();

    /**
     * Returns 32 secret bytes for one use, such as {@code chat provider state}. They are the same after a restart or a
     * rotation of the log's key, and on every node of a fleet. A sink whose PED is remote has keys of its own, since it
     * lacks the fleet's secret. A key says nothing of that secret, of a pseudonym or of another use's key.
     *
     * @throws Refusal if the state's secret cannot be read or made
     */
    @Internal
    byte[] derivedKey(String use) throws Refusal;

    /** Waits until the listeners have been told of every outcome so far, and returns false if the time ran out first. */
    @Internal
    boolean awaitListeners(Duration timeout);

    /** Records the denial of something that cannot be governed, and returns its outcome. */
    default Performed refuse(Call outline, Refusal why, Intent intent) {
        return perform(
                new Action() {
                    @Override
                    public Call outline() {
                        return outline;
                    }

                    @Override
                    public Call observe() throws Refusal {
                        throw why;
                    }

                    @Override
                    public Effect effect(Call approved, Guard guard) {
                        return new Effect.NotStarted(why);
                    }
                },
                intent);
    }

    /** Returns whether the policy file has a change that is not in force: one that waits, was refused or is superseded. */
    @Internal
    boolean isPolicyStale();
}
