package dev.holdgate.ped.internal.state;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.RevocationChange;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The revocations in force. One thread at a time changes them, and any may read without blocking. */
public final class Revocations {

    private static final Comparator<Revocation> ORDER =
            Comparator.comparing(Revocation::scope).thenComparing(Revocation::name);

    /** Each in its canonical form, with the spellings that it is stored under. */
    private final Map<Revocation, Set<Revocation>> revoked = new ConcurrentHashMap<>();

    private final Map<Revocation, Entry.Revoked> origins = new HashMap<>();

    /** Returns revocations as users see them: in canonical form, each once, by scope and name. */
    public static List<Revocation> listed(Collection<Revocation> stored) {
        return stored.stream()
                .map(Revocation::canonical)
                .distinct()
                .sorted(ORDER)
                .toList();
    }

    void requireRoomFor(Revocation revocation) {
        if (revoked.size() >= Revocation.MAX_IN_FORCE
                && !revoked.containsKey(revocation)
                && revocation.scope() != Scope.EVERYTHING) {
            throw Revocation.tooMany();
        }
    }

    void add(Revocation revocation) {
        revoked.computeIfAbsent(revocation.canonical(), _ -> new LinkedHashSet<>())
                .add(revocation);
    }

    /** Revoking what is revoked already leaves its origin as it was. */
    void add(Entry.Revoked record) {
        add(record.revocation());
        origins.putIfAbsent(record.revocation(), record);
    }

    /** Removes one spelling. */
    void remove(Revocation revocation) {
        origins.remove(revocation);
        revoked.computeIfPresent(
                revocation.canonical(), (_, all) -> all.remove(revocation) && all.isEmpty() ? null : all);
    }

    /** Goes straight to the outcome of some changes, so that no reader sees one that has since been undone. */
    void become(Set<Revocation> outcome, List<Entry.RevokedOrLifted> changes) {
        outcome.forEach(this::add);
        for (Entry.RevokedOrLifted change : changes) {
            if (!outcome.contains(change.revocation())) {
                remove(change.revocation());
            } else if (change instanceof Entry.Revoked made) {
                add(made);
            } else {
                origins.remove(change.revocation());
            }
        }
    }

    /** Returns what must be removed to lift a revocation. It is for the thread that changes them. */
    List<Revocation> spellingsOf(Revocation revocation) {
        return List.copyOf(revoked.getOrDefault(revocation.canonical(), Set.of(revocation)));
    }

    /** Returns every spelling. It is for the thread that changes them. */
    List<Revocation> stored() {
        return revoked.values().stream().flatMap(Set::stream).sorted(ORDER).toList();
    }

    List<Revocation> list() {
        return listed(revoked.keySet());
    }

    /** Returns who made each, when and why, where that is known. It is for the thread that changes them. */
    List<RevocationChange> origins() {
        return stored().stream()
                .flatMap(each -> Stream.ofNullable(origin(each)))
                .map(Entry.Revoked::change)
                .toList();
    }

    /** Returns the record that put a spelling in force, if it is known. It is for the thread that changes them. */
    Entry.@Nullable Revoked origin(Revocation spelling) {
        return origins.get(spelling);
    }

    void requireNoneCovers(Descriptor act) throws Refusal {
        if (revoked.isEmpty()) {
            return;
        }
        for (Revocation each : Revocation.covering(act)) {
            if (revoked.containsKey(each)) {
                throw refusal(each);
            }
        }
    }

    private static Refusal refusal(Revocation cause) {
        if (cause.scope() == Scope.PAYEE) {
            return new Refusal(
                    Code.REVOCATION_STATE_MISMATCH,
                    Revocation.RULE,
                    "the payee is on the deny list",
                    "Do not pay them, unless the revocation is lifted.");
        }
        String what = cause.scope().name().toLowerCase(Locale.ROOT);
        return new Refusal(
                Code.REVOCATION_STATE_MISMATCH,
                Revocation.RULE,
                (cause.scope() == Scope.EVERYTHING ? what : "the " + what + " \"" + cause.name() + "\"")
                        + " is revoked",
                "Lift the revocation, then hold the output again.");
    }
}
