package dev.holdgate.testing;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Store;
import dev.holdgate.spi.state.StreamMeter;
import dev.holdgate.spi.state.ValidationRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Protected state with no disk and no budgets, which revokes only by tenant or everything. Override to add faults. */
public class MemoryState implements ProtectedState {
    public final Map<ActId, Matches> matches = new ConcurrentHashMap<>();

    private final UUID sinkId = UUID.randomUUID();
    private final Map<ActId, Evidence> unconsumed = new HashMap<>();
    private final Set<Revocation> revoked = new HashSet<>();
    private final List<String> calls = new ArrayList<>();
    private volatile Epochs epochs = new Epochs(1, 1);

    /** Returns what has been recorded, one word each, in order. */
    public synchronized List<String> calls() {
        return List.copyOf(calls);
    }

    @Override
    public UUID sinkId() {
        return sinkId;
    }

    @Override
    public void begin(UUID run, Consumer<Throwable> onFault) {}

    @Override
    public Epochs epochs() {
        return epochs;
    }

    public synchronized Epochs adoptPolicy(Digest policy) {
        epochs = new Epochs(epochs.policy() + 1, epochs.revocation());
        return epochs;
    }

    @Override
    public synchronized Epochs revoke(Revocation revocation, Attribution attribution) {
        revoked.add(revocation);
        return raiseRevocationEpoch();
    }

    @Override
    public synchronized Epochs lift(Revocation revocation, Attribution attribution) {
        revoked.remove(revocation);
        return raiseRevocationEpoch();
    }

    private synchronized Epochs raiseRevocationEpoch() {
        epochs = new Epochs(epochs.policy(), epochs.revocation() + 1);
        return epochs;
    }

    @Override
    public synchronized void requireNotRevoked(Descriptor act) throws Refusal {
        Revocation tenant =
                new Revocation(Revocation.Scope.TENANT, act.intent().tenant().orElse(""));
        if (revoked.contains(Revocation.EVERYTHING) || revoked.contains(tenant)) {
            throw new Refusal(Code.REVOCATION_STATE_MISMATCH, "state:revoked", "it is revoked", "Lift it.");
        }
    }

    @Override
    public synchronized void referred(Descriptor act, List<String> rules) {
        calls.add("referred");
    }

    @Override
    public synchronized Epochs approved(ReviewApproval sanction) {
        calls.add("approved");
        return epochs;
    }

    @Override
    public synchronized Evidence validate(ValidationRequest approval) throws Refusal {
        requireNotRevoked(approval.act());
        new Epochs(approval.policyEpoch(), 0).requireSamePolicy(epochs);
        byte[] encoded = DescriptorCodec.encode(approval.act());
        Evidence evidence =
                new Evidence(calls.size(), new Sha256().of(encoded, encoded.length), epochs, approval.durability());
        unconsumed.put(approval.act().id(), evidence);
        calls.add("validated");
        return evidence;
    }

    @Override
    public synchronized Evidence evidence(ActId act) {
        return unconsumed.get(act);
    }

    @Override
    public synchronized long consume(ActId act) throws Refusal {
        if (!unconsumed.containsKey(act)) {
            throw new IllegalStateException("no evidence");
        }
        unconsumed.get(act).epochs().requireCurrent(epochs);
        unconsumed.remove(act);
        calls.add("consumed");
        return 0;
    }

    @Override
    public synchronized void commit(Durability durability, long syncedRecords) {
        calls.add(durability == Durability.DISK ? "synced" : "written");
    }

    @Override
    public synchronized Supplier<CompletableFuture<byte[]>> released(ActId act) {
        calls.add("released");
        return () -> CompletableFuture.failedFuture(new UnsupportedOperationException("memory gives no receipts"));
    }

    @Override
    public StreamMeter meter(ActId stream) {
        return StreamMeter.NONE;
    }

    @Override
    public synchronized void streamed(ActId stream, Progress progress) {
        calls.add("streamed " + progress.bytes());
    }

    @Override
    public synchronized void screened(ActId act, Matches matches) {
        this.matches.put(act, matches);
    }

    @Override
    public synchronized void cutShort(ActId stream, Denied why) {
        calls.add("cut-short");
    }

    @Override
    public synchronized void inDoubt(ActId act, InDoubt outcome) {
        calls.add("in-doubt");
    }

    @Override
    public synchronized void denied(Descriptor act, Denied outcome) {
        unconsumed.remove(act.id());
        calls.add("denied");
    }

    @Override
    public synchronized void resolve(Resolution resolution) {
        calls.add("resolve");
    }

    @Override
    public byte[] derivedKey(String use) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Store store() {
        throw new UnsupportedOperationException();
    }
}
