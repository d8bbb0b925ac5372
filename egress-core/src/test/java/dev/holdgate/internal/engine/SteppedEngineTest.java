package dev.holdgate.internal.engine;

import static dev.holdgate.internal.engine.Rig.assertDenied;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Released;
import dev.holdgate.Refusal;
import dev.holdgate.Release;
import dev.holdgate.data.Timeouts;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.internal.destination.Outlet;
import dev.holdgate.internal.sink.Payload;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.ValidationRequest;
import dev.holdgate.testing.AllowingPed;
import dev.holdgate.testing.HeapOperation;
import dev.holdgate.testing.MemoryState;
import dev.holdgate.testing.Outlets;
import dev.holdgate.testing.SteppedPlatform;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The engine one step at a time, so that each test picks its own interleaving. */
class SteppedEngineTest {
    private final SteppedPlatform steps = new SteppedPlatform();
    private final ByteBuffer received = ByteBuffer.allocate(1024);
    private final Outlet buffer = Outlets.buffer(received);
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final Outlet channel = Outlets.channel(Channels.newChannel(written));

    private Rig rig(MemoryState state) {
        return new Rig(new AllowingPed(state, Map.of()), Timeouts.DEFAULT, steps.platform);
    }

    private Outcome outcome(Held held) {
        Release release = held.release();
        steps.runAll();
        assertThat(release.future()).isDone();
        return release.join();
    }

    /** Returns an act whose authority is consumed, and that runs something before its first byte leaves. */
    private static HeapOperation pausing(Outlet outlet, Runnable meanwhile) {
        return new HeapOperation(outlet, (byte) 1) {
            @Override
            protected void beforeByte(int index) {
                meanwhile.run();
            }
        };
    }

    @Test
    void aCallerThatWaitsDoesAllItsActsWork() {
        Rig rig = rig(new MemoryState());
        HeapOperation large = new HeapOperation(buffer, (byte) 2);
        large.large = true;

        assertThat(rig.hold(new HeapOperation(buffer, (byte) 1)).release().join())
                .isInstanceOf(Released.class);
        assertThat(rig.hold(large).release().join()).isInstanceOf(Released.class);

        assertThat(steps.tasksGiven()).isZero();
    }

    @Test
    void anEpochThatPassesWhileAnActQueuesMeansANewDecision() {
        MemoryState state = new MemoryState();
        Rig rig = rig(state);
        Held spared = rig.hold(Intent.to("there").tenant("good"), new HeapOperation(channel, (byte) 1));
        Held revoked = rig.hold(Intent.to("there").tenant("bad"), new HeapOperation(channel, (byte) 2));
        spared.release();
        revoked.release();

        state.adoptPolicy(new Digest(1, 2, 3, 4));
        state.revoke(new Revocation(Revocation.Scope.TENANT, "bad"));

        assertThat(outcome(spared)).isInstanceOf(Released.class);
        assertDenied(outcome(revoked), Code.REVOCATION_STATE_MISMATCH, "state:revoked");
        assertThat(written.toByteArray()).containsExactly(1);
    }

    @Test
    void aBatchSharesOneCommitAndOneMeasurement() {
        MemoryState state = new MemoryState();
        Rig rig = rig(state);
        List<Integer> launches = new ArrayList<>();
        Payload.Measurer measurer = permits -> {
            launches.add(permits.size());
            return HeapOperation.MEASURER.measure(permits);
        };
        List<Release> releases = new ArrayList<>();
        for (int i = 0; i < 256; i++) {
            HeapOperation operation = new HeapOperation(buffer, (byte) i);
            operation.measurer = measurer;
            releases.add(rig.hold(operation).release());
        }
        steps.runAll();

        assertThat(launches).containsExactly(256);
        assertThat(state.calls()).containsOnlyOnce("written");
        for (int i = 0; i < 256; i++) {
            assertThat(received.get(
                            (int) ((Released) releases.get(i).join()).offset().orElseThrow()))
                    .isEqualTo((byte) i);
        }
    }

    @Test
    void oneChangedActInABatchOfTwoKindsIsWithheldAlone() {
        Rig rig = rig(new MemoryState());
        List<HeapOperation> operations = Stream.of(1, 2, 3)
                .map(i -> new HeapOperation(buffer, i.byteValue()))
                .toList();
        operations.get(1).measurer = permits -> HeapOperation.MEASURER.measure(permits);
        List<Release> releases = operations.stream()
                .map(operation -> rig.hold(operation).release())
                .toList();
        operations.get(2).bytes[0] = 9;
        steps.runAll();

        assertDenied(releases.get(2).join(), Code.ACT_MISMATCH, "sink:measurement");
        assertThat(received.array()).startsWith(1, 2, 0);
        assertThat(operations).allMatch(operation -> operation.closes.get() == 1);
    }

    @Test
    void nothingLeavesUntilReleaseIsAskedAndAskingTwiceSendsOnce() {
        Held held = rig(new MemoryState()).hold(new HeapOperation(buffer, (byte) 1));
        steps.runAll();
        assertThat(received.position()).isZero();
        assertThat(outcome(held)).isInstanceOf(Released.class).isSameAs(outcome(held));
        assertThat(received.position()).isEqualTo(1);
    }

    @Test
    void authorityIsIssuedOnlyWhenTheDestinationIsReady() {
        MemoryState state = new MemoryState();
        Rig rig = rig(state);
        List<String> meanwhile = new ArrayList<>();

        outcome(rig.hold(pausing(channel, () -> {
            rig.hold(new HeapOperation(channel, (byte) 2)).release();
            steps.runAll();
            meanwhile.addAll(state.calls());
        })));

        assertThat(meanwhile).containsExactly("validated", "consumed", "written");
        assertThat(written.toByteArray()).containsExactly(1, 2);
    }

    @Test
    void aLargeActHoldsUpNoSmallOneToTheSamePlace() {
        Rig rig = rig(new MemoryState());
        HeapOperation large = pausing(buffer, () -> outcome(rig.hold(new HeapOperation(buffer, (byte) 2))));
        large.large = true;

        assertThat(outcome(rig.hold(large))).isInstanceOf(Released.class);
        assertThat(received.array()).startsWith(2, 1);
    }

    @Test
    void aChannelGetsLargeAndSmallActsInOrder() {
        Rig rig = rig(new MemoryState());
        byte[] expected = new byte[100];
        for (int i = 0; i < expected.length; i++) {
            expected[i] = (byte) i;
            HeapOperation operation = new HeapOperation(channel, expected[i]);
            operation.large = i == 0 || i == 60 || i == 61;
            rig.hold(operation).release();
        }
        steps.runAll();
        assertThat(written.toByteArray()).isEqualTo(expected);
    }

    @Test
    void anActThatIsNeverReleasedExpiresAndIsClosed() {
        HeapOperation operation = new HeapOperation(buffer, (byte) 1);
        Held held = rig(new MemoryState()).hold(operation);
        steps.advance(Timeouts.DEFAULT.hold());
        steps.runAll();
        assertThat(operation.closes).hasValue(1);
        assertDenied(outcome(held), Code.VALIDATION_TIMEOUT, "egress:expired");
    }

    @Test
    void aLateReleaseIsNotAuthorised() {
        Held held = rig(new MemoryState()).hold(new HeapOperation(buffer, (byte) 1));
        steps.advance(Timeouts.DEFAULT.hold());
        assertDenied(outcome(held), Code.VALIDATION_TIMEOUT, "egress:expired");
    }

    @Test
    void anActExpiresBehindAStalledDestination() {
        Rig rig = rig(new MemoryState());
        Held waiting = rig.hold(new HeapOperation(channel, (byte) 2));

        outcome(rig.hold(pausing(channel, () -> {
            waiting.release();
            steps.advance(Timeouts.DEFAULT.hold());
            steps.runAll();
        })));

        assertDenied(outcome(waiting), Code.STALE_AUTHORITY, "sink:expiry");
        assertThat(written.toByteArray()).containsExactly(1);
    }

    @Test
    void aSlowProducerIsWaitedForAndAFailedOneIsADenial() {
        Rig rig = rig(new MemoryState());
        HeapOperation slow = new HeapOperation(buffer, (byte) 1);
        slow.measured = new CompletableFuture<>();
        Held held = rig.hold(slow);
        held.release();
        steps.runAll();
        assertThat(held.sourceReusable()).isNotDone();

        slow.measured.completeExceptionally(new Refusal(Code.MALFORMED_ACT, "producer", "it failed", "Mend it."));
        assertDenied(outcome(held), Code.MALFORMED_ACT, "producer");
        assertThat(held.sourceReusable()).isCompleted();
        assertThat(rig.engine.isReady()).isTrue();
    }

    @Test
    void cancellingAtAnyStageBeforeTheFirstByteIsADenial() {
        for (int stage = 0; stage < 3; stage++) {
            MemoryState state = new MemoryState();
            Held[] cancelled = new Held[1];
            HeapOperation operation = pausing(channel, () -> cancelled[0].cancel());
            Held held = rig(state).hold(operation);
            cancelled[0] = held;
            if (stage >= 1) {
                held.release();
            }
            if (stage <= 1) {
                held.cancel();
            }

            assertDenied(outcome(held), Code.NO_FINALITY_AUTHORITY, "egress:cancelled");
            assertThat(operation.closes).hasValue(1);
            assertThat(state.calls()).containsOnlyOnce("denied");
        }
        assertThat(written.toByteArray()).isEmpty();
    }

    @Test
    void cancellingAfterTheFirstByteIsInDoubtAndTearsTheChannel() {
        Rig rig = rig(new MemoryState());
        Held[] held = new Held[1];
        held[0] = rig.hold(new HeapOperation(channel, (byte) 1, (byte) 2) {
            @Override
            protected void beforeByte(int index) {
                if (index == 1) {
                    held[0].cancel();
                    steps.stepDuties();
                }
            }
        });
        Held next = rig.hold(new HeapOperation(channel, (byte) 3));

        assertThat(outcome(held[0])).isEqualTo(new Outcome.InDoubt(held[0].id(), "the act was cancelled"));
        assertThat(held[0].release().deliveredBytes()).isEqualTo(1);
        assertDenied(outcome(next), Code.FAIL_CLOSED, "destination:io");
        assertThat(written.toByteArray()).containsExactly(1);
    }

    @Test
    void aFullEngineRefusesByNameAndRecovers() {
        Rig rig = rig(new MemoryState());
        List<Held> held = Stream.generate(() -> rig.hold(new HeapOperation(buffer)))
                .limit(OpenActs.MAX_ACTS)
                .toList();
        assertDenied(rig.hold(new HeapOperation(buffer)).release().join(), Code.FAIL_CLOSED, "egress:full");

        assertThat(outcome(rig.hold(Intent.to("there").tenant("another"), new HeapOperation(buffer))))
                .isInstanceOf(Released.class);
        held.forEach(Held::cancel);
        held.forEach(Held::release);
        steps.runAll();
        assertThat(outcome(rig.hold(new HeapOperation(buffer)))).isInstanceOf(Released.class);
    }

    @Test
    void aFailedCommitDeniesItsActsAloneAndPasses() {
        AtomicBoolean full = new AtomicBoolean(true);
        Rig rig = rig(new MemoryState() {
            @Override
            public synchronized void commit(Durability durability, long syncedRecords) {
                if (full.get()) {
                    throw new UncheckedIOException(new IOException("the disk is full"));
                }
            }
        });
        Held bystander = rig.hold(new HeapOperation(buffer, (byte) 1));

        assertDenied(outcome(rig.hold(new HeapOperation(buffer, (byte) 2))), Code.FAIL_CLOSED, "state:unavailable");
        full.set(false);

        assertThat(outcome(bystander)).isInstanceOf(Released.class);
        assertThat(rig.latch.fault()).isEmpty();
        assertThat(received.array()).startsWith(1, 0);
    }

    @Test
    void aBrokenInvariantLatchesShutAndDeniesEveryAct() {
        Rig rig = rig(new MemoryState() {
            @Override
            public synchronized void commit(Durability durability, long syncedRecords) {
                throw new IllegalStateException("a test fault");
            }
        });
        HeapOperation waiting = new HeapOperation(buffer, (byte) 1);
        Held bystander = rig.hold(waiting);

        assertDenied(outcome(rig.hold(new HeapOperation(buffer, (byte) 2))), Code.FAIL_CLOSED, "egress:latch");

        assertThat(waiting.closes).hasValue(1);
        assertDenied(outcome(bystander), Code.FAIL_CLOSED, "egress:latch");
        assertDenied(outcome(rig.hold(new HeapOperation(buffer, (byte) 3))), Code.FAIL_CLOSED, "egress:latch");
        assertThat(rig.engine.isReady()).isFalse();
        assertThat(received.position()).isZero();
    }

    @Test
    void anErrorInThePedLatchesShutAndTheRingGoesOnAnswering() {
        Rig rig = new Rig(
                new AllowingPed(new MemoryState(), Map.of()) {
                    private int calls;

                    @Override
                    public byte[] authorise(Candidate candidate, Issuer issuer) throws Refusal {
                        if (++calls == 2) {
                            throw new AssertionError();
                        }
                        return super.authorise(candidate, issuer);
                    }
                },
                Timeouts.DEFAULT,
                steps.platform);
        List<Held> held = Stream.generate(() -> rig.hold(new HeapOperation(buffer, (byte) 1)))
                .limit(3)
                .toList();
        held.forEach(Held::release);

        held.forEach(act -> assertDenied(outcome(act), Code.FAIL_CLOSED, "egress:latch"));
        assertThat(received.position()).isZero();
    }

    @Test
    void aFaultInMidDeliveryIsInDoubtNeverADenial() {
        Rig rig = rig(new MemoryState());
        Held held = rig.hold(new HeapOperation(channel, (byte) 1, (byte) 2) {
            @Override
            protected void beforeByte(int index) {
                if (index == 1) {
                    rig.latch.trip(new IllegalStateException("a test fault"));
                }
            }
        });
        assertThat(outcome(held)).isInstanceOf(Outcome.InDoubt.class);
        assertThat(written.toByteArray()).containsExactly(1);
    }

    @Test
    void aDeliveryThatCannotBeRecordedIsStillReportedAsReleased() {
        Rig rig = rig(new MemoryState() {
            @Override
            public synchronized Supplier<CompletableFuture<byte[]>> released(ActId act) {
                throw new UncheckedIOException(new IOException("the disk is full"));
            }
        });
        assertThat(outcome(rig.hold(new HeapOperation(buffer, (byte) 1))))
                .isInstanceOfSatisfying(
                        Released.class,
                        released -> assertThat(released.receipt()).isCompletedExceptionally());
        assertThat(rig.latch.fault()).isEmpty();
    }

    @Test
    void theRingStallsOnlyOnceAnActHasWaitedOnItHoweverLongItWasIdle() {
        List<Boolean> ready = new ArrayList<>();
        Rig[] rig = new Rig[1];
        rig[0] = rig(new MemoryState() {
            @Override
            public synchronized Evidence validate(ValidationRequest approval) throws Refusal {
                for (int i = 0; i < 2; i++) {
                    steps.stepDuties();
                    ready.add(rig[0].engine.isReady());
                    steps.advance(Duration.ofSeconds(6));
                }
                return super.validate(approval);
            }
        });
        steps.runAll();
        steps.advance(Duration.ofMinutes(1));

        assertThat(rig[0].hold(new HeapOperation(buffer, (byte) 1)).release().join())
                .isInstanceOf(Released.class);
        assertThat(ready).containsExactly(true, false);
        steps.runAll();
        assertThat(rig[0].engine.isReady()).isTrue();
    }

    @Test
    void closingFinishesWhatWasAskedAndDeniesTheRest() {
        Rig rig = rig(new MemoryState());
        Release asked = rig.hold(new HeapOperation(channel, (byte) 1)).release();
        Held unasked = rig.hold(new HeapOperation(channel, (byte) 2));
        rig.engine.close();

        assertThat(asked.join()).isInstanceOf(Released.class);
        assertDenied(outcome(unasked), Code.FAIL_CLOSED, "egress:closed");
        assertDenied(outcome(rig.hold(new HeapOperation(channel, (byte) 3))), Code.FAIL_CLOSED, "egress:closed");
        assertThat(written.toByteArray()).containsExactly(1);
        assertThat(rig.engine.isReady()).isFalse();
    }

    @Test
    void closingGivesUpOnAStuckWorkerButNeverFreesWhatItHolds() {
        Rig rig = rig(new MemoryState());
        HeapOperation[] operation = new HeapOperation[1];
        Held[] held = new Held[1];
        List<Object> afterClosing = new ArrayList<>();
        operation[0] = pausing(channel, () -> {
            rig.engine.close();
            afterClosing.addAll(List.of(held[0].release().future().isDone(), operation[0].closes.get()));
        });
        held[0] = rig.hold(operation[0]);

        assertDenied(outcome(held[0]), Code.FAIL_CLOSED, "egress:closed");
        assertThat(afterClosing).containsExactly(true, 0);
        assertThat(operation[0].closes).hasValue(1);
        assertThat(written.toByteArray()).isEmpty();
    }

    @Test
    void aSlowDecisionHoldsUpNoOtherTenant() {
        List<Release> releases = new ArrayList<>();
        List<Boolean> otherEnded = new ArrayList<>();
        Rig rig = new Rig(
                new AllowingPed(new MemoryState(), Map.of()) {
                    @Override
                    public Decision decide(Candidate candidate) {
                        if (candidate
                                .descriptor()
                                .intent()
                                .tenant()
                                .orElseThrow()
                                .equals("slow")) {
                            steps.runAll();
                            otherEnded.add(releases.getLast().future().isDone());
                        }
                        return super.decide(candidate);
                    }
                },
                Timeouts.DEFAULT,
                steps.platform);
        for (String tenant : List.of("slow", "other")) {
            HeapOperation operation = new HeapOperation(buffer, (byte) 1);
            operation.measured = new CompletableFuture<>();
            releases.add(rig.hold(Intent.to("there").tenant(tenant), operation).release());
            operation.measured.complete(operation.measure());
        }

        steps.runAll();

        assertThat(otherEnded).containsExactly(true);
    }
}
