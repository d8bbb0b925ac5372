package dev.holdgate.spi.state;

import dev.holdgate.Intent;
import dev.holdgate.data.Canonical;
import dev.holdgate.data.Chain;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Names;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.tensor.Lineage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A set of acts that may not take effect.
 *
 * @param name the act's identifier or the name of the tenant, agent, task, model, destination or payee; empty for everything
 */
public record Revocation(Scope scope, String name) {
    public static final Revocation EVERYTHING = new Revocation(Scope.EVERYTHING, "");

    /** The most that may be in force at once. {@link #EVERYTHING} always has room. */
    public static final int MAX_IN_FORCE = 10_000;

    /** The rule that a revoked act's denial names. */
    public static final String RULE = "state:revoked";

    public Revocation {
        if (scope == Scope.PAYEE) {
            name = Names.folded(name);
            if (name.isEmpty()) {
                throw new IllegalArgumentException("the name of the payee has no letter or digit");
            }
        }
    }

    /** Returns it with its name in NFC. Only one that release 0.1.0 stored can be in force under another spelling. */
    public Revocation canonical() {
        return new Revocation(scope, Canonical.name(name));
    }

    /**
     * Returns it in its canonical form, to be put in force.
     *
     * @throws IllegalArgumentException if it could match no act, since whoever asked for it would think that it had
     */
    public Revocation wellFormed() {
        if (scope != Scope.EVERYTHING) {
            Names.name("name to revoke", name);
        } else if (!name.isEmpty()) {
            throw new IllegalArgumentException("a revocation of everything has no name");
        }
        if (scope == Scope.ACT) {
            ActId.parse(name);
        }
        return canonical();
    }

    /** Returns each revocation that would stop an act, in canonical form. The log holds no payee of an act. */
    public static List<Revocation> covering(Descriptor act) {
        List<Revocation> all = new ArrayList<>(List.of(EVERYTHING));
        BiConsumer<Scope, @Nullable String> add = (scope, name) -> {
            if (name != null) {
                all.add(new Revocation(scope, Canonical.name(name)));
            }
        };
        Intent intent = act.intent();
        add.accept(Scope.TENANT, intent.tenant().orElse(null));
        add.accept(Scope.AGENT, intent.agent().orElse(null));
        Chain chain = intent.circumstances().chain();
        if (chain != null) {
            add.accept(Scope.TASK, chain.task());
            chain.links().forEach(link -> add.accept(Scope.AGENT, link.agent()));
        }
        add.accept(Scope.MODEL, intent.model().orElse(null));
        add.accept(Scope.DESTINATION, intent.destination());
        add.accept(Scope.ACT, act.id().toString());
        add.accept(Scope.ACT, Lineage.parentOf(act));
        if (payee(act.subject()) instanceof String payee && !Names.folded(payee).isEmpty()) {
            all.add(new Revocation(Scope.PAYEE, payee).canonical());
        }
        return all;
    }

    /** Any kind of call whose class is {@code PAYMENT} declares whom it pays as its argument {@code payee}. */
    private static @Nullable Object payee(Subject call) {
        return call.consequence().equals(ConsequenceClass.PAYMENT) && call.arguments() != null
                ? call.arguments().members().get("payee")
                : null;
    }

    /** Returns what a state throws for one more than {@link #MAX_IN_FORCE}. */
    public static IllegalStateException tooMany() {
        return new IllegalStateException(
                MAX_IN_FORCE + " revocations are already in force: lift some of them, or revoke everything");
    }

    public enum Scope {
        ACT,
        TENANT,
        AGENT,
        TASK,
        MODEL,
        DESTINATION,
        PAYEE,
        EVERYTHING
    }
}
