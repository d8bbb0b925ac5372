package dev.holdgate;

import static java.util.Objects.requireNonNull;

import java.io.Serial;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** How an act ended. No outcome holds any of the output. */
public sealed interface Outcome {
    /**
     * Returns this outcome if it is a release.
     *
     * @throws NotReleasedException if it is any other
     */
    default Released orElseThrow() {
        if (this instanceof Released released) {
            return released;
        }
        throw new NotReleasedException(this, null);
    }

    /** The output was delivered whole, or the call was made. */
    non-sealed interface Released extends Outcome {
        /** Returns the identifier of the act that left. After a reduction it is not that of the act that was held. */
        String id();

        /** Returns how the tensor was reduced, if it was. */
        Optional<Reduction> reduction();

        /** Returns the arrays that a tensor's raw bytes consist of, in order. Text has none. */
        List<Part> parts();

        /** Returns the file that arrived, if the destination is a directory. */
        Optional<Path> path();

        /** Returns where the bytes start, if the destination is a buffer or a channel. */
        OptionalLong offset();

        /** Returns the keyed BLAKE3 digest of the output's raw bytes. */
        byte[] digest();

        /** Returns the key of {@link #digest}. It is in no log: give it to the recipient and to nobody else. */
        byte[] digestKey();

        /** Returns the receipt, which is ready once the next checkpoint of the evidence log is signed. */
        CompletableFuture<byte[]> receipt();
    }

    /**
     * Nothing left. A denial has two readers. Models and clients may be given {@link #outward}, or its parts: {@link
     * #code}, {@link #id}, {@link #message} and {@link #retry}. The rest, {@link #toString} included, is for the host and
     * its log, since it may quote the policy and name other tenants.
     */
    final class Denied implements Outcome, Reservation, Serializable {
        @Serial
        private static final long serialVersionUID = 1;

        private final Code code;
        private final String rule;
        private final String reason;
        private final String remedy;
        private final @Nullable String id;
        private final @Nullable String message;
        private final Retry retry;

        /** Makes a denial of no act yet, with a neutral message, for which waiting does not help. */
        public Denied(Code code, String rule, String reason, String remedy) {
            this(code, rule, reason, remedy, null, null, Retry.NEVER);
        }

        private Denied(
                Code code,
                String rule,
                String reason,
                String remedy,
                @Nullable String id,
                @Nullable String message,
                Retry retry) {
            this.code = requireNonNull(code, "code");
            this.rule = requireNonNull(rule, "rule");
            this.reason = requireNonNull(reason, "reason");
            this.remedy = requireNonNull(remedy, "remedy");
            this.id = id;
            this.message = message;
            this.retry = requireNonNull(retry, "retry");
        }

        /** Returns the kind of denial. */
        public Code code() {
            return code;
        }

        /**
         * Returns the identifier of the act, as the log has it. It is empty if there was no act yet, as when {@link
         * Egress#reserve} finds no room.
         */
        public Optional<String> id() {
            return Optional.ofNullable(id);
        }

        /**
         * Returns the {@code message} of the rule that decided, or else a neutral sentence for this kind of denial.
         *
         * <p>A rule's message is used only for an act that the rule is about: every selector must match, and so must a
         * {@code when} that reads {@code act.tenant}, {@code act.user}, {@code act.agent}, {@code act.agents} or {@code
         * act.to}. It is shown as written, so it must hold nothing that one of the rule's own tenants may not read.
         */
        public String message() {
            return message == null ? Outward.neutral(code, retry) : message;
        }

        /** Returns whether waiting would help, and for how long. */
        public Retry retry() {
            return retry;
        }

        /**
         * Returns what a model or a client is told, such as {@code EF-012: A usage limit has been reached. Try again in
         * 30 s. (act ID)}. Apart from what a rule's {@code message} says, it holds nothing of the policy or of any tenant.
         */
        public String outward() {
            return Outward.of(this);
        }

        /** Returns, for the host, the policy rule that decided, or a built-in check such as {@code sink:destination}. */
        public String rule() {
            return rule;
        }

        /** Returns, for the host, the condition that failed. */
        public String reason() {
            return reason;
        }

        /** Returns, for the host, what would let such an act through. */
        public String remedy() {
            return remedy;
        }

        /** Returns this denial as that of an act. */
        public Denied withId(String id) {
            return new Denied(code, rule, reason, remedy, requireNonNull(id, "id"), message, retry);
        }

        /** Returns this denial with a message that any model or client may read. */
        public Denied withMessage(String message) {
            return new Denied(code, rule, reason, remedy, id, requireNonNull(message, "message"), retry);
        }

        /** Returns this denial with another answer to whether waiting would help. */
        public Denied withRetry(Retry retry) {
            return new Denied(code, rule, reason, remedy, id, message, retry);
        }

        /** Denials are equal if they deny in the same words, whichever acts they are of. */
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Denied that
                    && code == that.code
                    && rule.equals(that.rule)
                    && reason.equals(that.reason)
                    && remedy.equals(that.remedy)
                    && message().equals(that.message())
                    && retry.equals(that.retry);
        }

        @Override
        public int hashCode() {
            return Objects.hash(code, rule, reason, remedy, message(), retry);
        }

        /** Returns the detailed form, for the host. */
        @Override
        public String toString() {
            return code.id() + " (" + rule + "): " + reason + ". " + remedy;
        }
    }

    /**
     * Nothing left; the act is parked, and waits for review (EF-071). {@link Held#cancel} withdraws it.
     *
     * @param rule the policy rule that asks for the review
     * @param afterReview gives the act's last outcome, which is never pending
     */
    record Pending(String rule, Release afterReview) implements Outcome {
        @Override
        public String toString() {
            return Code.HUMAN_REVIEW_REQUIRED.id() + " (" + rule + "): the act waits for review";
        }
    }

    /**
     * The authority was consumed, and some or all of the output may have left. Holdgate never retries such an act.
     *
     * @param id the identifier of the act, by which how it ended can be recorded once that is known
     * @param reason what stopped the delivery. It is for the host, since it may quote the policy.
     */
    record InDoubt(String id, String reason) implements Outcome, Serializable {}
}
