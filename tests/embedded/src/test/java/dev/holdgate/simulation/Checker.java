package dev.holdgate.simulation;

import dev.holdgate.simulation.Request.Kind;
import dev.holdgate.simulation.Troubles.Cause;
import dev.holdgate.simulation.Troubles.Trouble;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Judges a run from outside: by what was asked, what arrived, true time and the bytes on the drive. It imports nothing
 * of Holdgate. It notes what it finds and never throws, since the code under test would catch that.
 */
final class Checker {
    /** For an act to be consumed, and again for it to be delivered. */
    static final Duration TIMEOUT = Duration.ofSeconds(2);

    static final Duration STREAM_LIFETIME = Duration.ofSeconds(3);

    /** How long spending may count after its window, and how late an outcome may come after its deadline. */
    private static final long SLACK_NANOS = Duration.ofMillis(500).toNanos();

    final Troubles troubles;

    private final Drive drive;
    private final Time time;
    private final StoredLog durable = new StoredLog();
    private final List<Request> requests = new ArrayList<>();
    private final List<Arrival> arrivals = new ArrayList<>();
    private final Set<String> revoked = new HashSet<>();

    /** A revocation may hold from when it is asked for until a lift of it has returned. */
    private final Map<String, Trouble> perhapsRevoked = new TreeMap<>();

    private final List<String> violations = new ArrayList<>();
    private StoredLog written = new StoredLog();
    private Rules rules;
    private Trouble ruling;
    private long processNanos;

    private record Arrival(Request act, long bytes, boolean first, long nanos) {}

    Checker(Drive drive, Time time) {
        this.drive = drive;
        this.time = time;
        this.troubles = new Troubles(time);
    }

    /** A process starts, and the acts of the last one are over. */
    void starting() {
        written = new StoredLog();
        processNanos = time.trueNanos();
        requests.forEach(act -> act.endNanos = Math.min(act.endNanos, processNanos));
    }

    /** Takes note of a start or a reload that has returned. */
    void adopted(Rules next) {
        if (ruling != null) {
            ruling.end();
        }
        rules = next;
        ruling = troubles.begin(Cause.RULE, act -> !next.allows(act) || next.cuts(act, act.written));
    }

    void requested(Request act) {
        requests.add(act);
    }

    void revoking(String revocation) {
        perhapsRevoked.computeIfAbsent(
                revocation, _ -> troubles.begin(Cause.REVOCATION, act -> act.isCoveredBy(revocation)));
    }

    /** Takes note of a revocation that has returned, such as {@code TENANT a}. */
    void revoked(String revocation) {
        revoked.add(revocation);
    }

    List<String> perhapsRevoked() {
        return List.copyOf(perhapsRevoked.keySet());
    }

    /** A lift may take hold as soon as it is asked for. */
    void lifting(String revocation) {
        revoked.remove(revocation);
    }

    void lifted(String revocation) {
        perhapsRevoked.remove(revocation).end();
    }

    /** Takes note of a tensor, a call, or a chunk of a stream, at the moment of its arrival. */
    void effect(Request act, String destination, long bytes, String text) {
        require(act.effects++ == 0 || act.kind == Kind.STREAM, "a second effect", act);
        act.firstEffectNanos = Math.min(act.firstEffectNanos, time.trueNanos());
        require(!act.hasEnded(), "an effect after its outcome", act);
        require(destination.equals(act.destination) && rules.allows(act), "an effect that no rule allows", act);
        require(!rules.cuts(act, text), "text that the policy in force forbids", act);
        require(!act.isCoveredByAny(revoked), "an effect after its revocation had returned", act);
        require(act.written.indexOf(act.arrived.toString()) == 0, "text that was not written", act);
        readWrittenLog();
        require(written.isConsumed(act.serial), "an effect without consumed authority", act);
        require(written.isCurrent(act.serial), "an effect under the authority of an old epoch", act);
        arrivals.add(new Arrival(act, bytes, act.effects == 1, time.trueNanos()));
        if (act.purpose.equals("safe")) {
            readDurableLog();
            require(durable.isConsumed(act.serial), "an effect before its evidence was on disk", act);
        }
        long spent = 0;
        for (Arrival arrival : arrivals) {
            if (time.trueNanos() - arrival.nanos < Rules.WINDOW.toNanos() && arrival.act.sharesBudgetWith(act)) {
                spent += act.purpose.equals("fast") ? arrival.bytes : arrival.first ? 1 : 0;
            }
        }
        require(spent <= limit(act), "an effect past its budget", act);
    }

    private static long limit(Request act) {
        return act.purpose.equals("fast") ? Rules.FAST_BYTES_PER_TENANT : Rules.SAFE_ACTS;
    }

    void toldReleased(Request act) {
        require(act.effects > 0, "released with no effect", act);
        require(act.written.compareTo(act.arrived) == 0, "released with part of its text", act);
        ended(act);
    }

    /**
     * Takes note of any other outcome.
     *
     * @param denied whether the host was told that nothing left
     * @param code empty if the outcome has none
     */
    void toldNotReleased(Request act, boolean denied, String code, String reason) {
        act.denied = denied;
        require(!denied || act.effects == 0, "denied after an effect", act);
        boolean excused = troubles.excuse(act, code) || (code.equals("EF-012") && mayBeOverBudget(act));
        if (!excused) {
            violations.add("not released, though no fault or rule touched it: " + act + ": " + code + " " + reason);
        }
        ended(act);
    }

    private void ended(Request act) {
        require(!act.hasEnded(), "a second outcome", act);
        act.endNanos = time.trueNanos();
        // A stream that is stuck in a write has one more timeout to come out of it.
        long dueNanos = (act.effects > 0 ? act.firstEffectNanos : act.startNanos + TIMEOUT.toNanos())
                + TIMEOUT.toNanos()
                + (act.kind == Kind.STREAM ? STREAM_LIFETIME.toNanos() : 0)
                + SLACK_NANOS
                + troubles.nanos(act, Cause.PAUSE)
                + troubles.nanos(act, Cause.SHORTAGE)
                + (act.callerWaits ? troubles.nanos(act, Cause.BLOCKING) : 0);
        require(act.endNanos <= dueNanos, "an outcome long after its deadlines", act);
    }

    /** Counts all that may have been charged while the act was open. A crash spends whatever was reserved. */
    private boolean mayBeOverBudget(Request act) {
        long sinceNanos = act.startNanos - Rules.WINDOW.toNanos() - SLACK_NANOS;
        long most = 0;
        for (Request other : requests) {
            if (other.sharesBudgetWith(act)) {
                if (other.startNanos < processNanos && processNanos >= sinceNanos) {
                    return true;
                }
                if (other.endNanos >= (other.denied ? act.startNanos : sinceNanos)) {
                    most += act.purpose.equals("fast") ? other.bytes : 1;
                }
            }
        }
        return most > limit(act);
    }

    /** Checks that no crash or recovery has lost the evidence of an effect that was to be on disk. */
    void recovered() {
        StoredLog onDisk = new StoredLog();
        read(onDisk, true);
        for (Request act : requests) {
            if (act.effects > 0 && act.purpose.equals("safe")) {
                require(onDisk.isConsumed(act.serial), "an effect whose evidence is gone", act);
            }
        }
    }

    /** Checks that the acts of a process that has been given time, or closed, have all ended. */
    void settled() {
        requests.forEach(act -> require(act.hasEnded(), "an act that never ends", act));
    }

    /** It is also called before a sync fails, which may drop what a reader could see until then. */
    void readWrittenLog() {
        read(written, false);
    }

    private void readDurableLog() {
        read(durable, true);
    }

    boolean hasSeenCompressed() {
        return durable.hasReadCompressed() || written.hasReadCompressed();
    }

    private void read(StoredLog log, boolean durably) {
        try {
            log.read(durably ? drive.durable() : drive.cached(), durably ? Inode::durable : Inode::cached);
        } catch (AssertionError | RuntimeException e) {
            violations.add("a log that cannot be read: " + e);
        }
    }

    void require(boolean holds, String violation, Object subject) {
        if (!holds) {
            violations.add(violation + ": " + subject);
        }
    }

    List<String> violations() {
        return violations;
    }
}
