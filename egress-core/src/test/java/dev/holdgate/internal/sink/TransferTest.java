package dev.holdgate.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.testing.HeapOperation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The steps by which bytes reach a target, with one that notes each of them. */
class TransferTest extends SinkRig {
    private final List<String> seen = new ArrayList<>();
    private final MemorySegment memory = MemorySegment.ofArray(new byte[2]);
    private Supplier<Effect> onWrite = () -> Effect.DONE;
    private Runnable onFlush = () -> {};
    private boolean arrivesAtFinish;
    private Permit permit;

    private interface Reading {
        void read(Transfer transfer) throws Refusal;
    }

    private Outcome move(int sizeBytes, Reading reading) throws Refusal {
        Target target = new Noting();
        Act act = act(
                1,
                Intent.to("there"),
                new HeapOperation(null, new byte[sizeBytes]) {
                    @Override
                    public Target target() {
                        return target;
                    }

                    @Override
                    public void read(Permit given, Transfer transfer) throws Refusal {
                        given.spend(holder);
                        reading.read(transfer);
                    }
                },
                new Endpoint("buffer", "noting", null));
        permit = consume(act, authorise(act));
        return finish(permit);
    }

    private static MemorySegment bytes(int count) {
        return MemorySegment.ofArray(new byte[count]);
    }

    private void revoke() {
        state.revoke(Revocation.EVERYTHING);
    }

    @Test
    void aFileGetsItsHeaderThenItsBodyThenWhatGoesBesideIt() throws Refusal {
        Outcome outcome = move(2, transfer -> {
            transfer.announce(new byte[3], 2, ".npy");
            transfer.accept(bytes(2));
            transfer.putBeside(".key", () -> new byte[1]);
        });

        assertThat(outcome).isInstanceOf(Outcome.Released.class);
        assertThat(seen).containsExactly("open 5.npy", "write 3", "write 2", "beside .key", "finish", "close");
        assertThat(permit.deliveredBytes()).isEqualTo(5);
    }

    @Test
    void aStopDuringTheHeaderKeepsTheBodyBack() throws Refusal {
        onWrite = () -> {
            permit.stop(Sink.changed());
            return Effect.DONE;
        };

        Outcome outcome = move(2, transfer -> {
            transfer.announce(new byte[3], 2, "");
            transfer.accept(bytes(2));
        });

        assertThat(outcome).isInstanceOf(Outcome.InDoubt.class);
        assertThat(seen).containsExactly("open 5", "write 3", "close");
    }

    @Test
    void aDeviceGetsItsPlaceOnlyUnderCurrentAuthority() throws Refusal {
        Outcome outcome = move(2, transfer -> {
            assertThat(transfer.buffer()).isSameAs(memory);
            assertThat(transfer.next(1).byteSize()).isEqualTo(1);
            revoke();
            var _ = transfer.next(1);
        });

        assertThat(outcome).isInstanceOf(Outcome.InDoubt.class);
        assertThat(permit.result().stepOpen()).isFalse();
        assertThat(seen).containsExactly("open 2", "next 1", "close");
    }

    @Test
    void aDeviceGetsNoMoreRoomThanWasMeasured() throws Refusal {
        move(2, transfer -> {
            var _ = transfer.next(2);
            var _ = transfer.next(1);
        });

        assertThat(seen).containsExactly("open 2", "next 2", "close");
        assertThat(latch.isShut()).isTrue();
    }

    @Test
    void anEmptyOutputNeedsCurrentAuthorityToo() throws Refusal {
        assertThat(move(0, _ -> revoke())).isInstanceOf(Outcome.Denied.class);
        assertThat(seen).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRevocationAfterTheLastByteStopsOnlyWhatHasYetToArrive(boolean hidden) throws Refusal {
        arrivesAtFinish = hidden;
        onFlush = this::revoke;

        assertThat(move(1, transfer -> transfer.accept(bytes(1))))
                .isInstanceOf(hidden ? Outcome.InDoubt.class : Outcome.Released.class);
        assertThat(seen.contains("finish")).isNotEqualTo(hidden);
    }

    @Test
    void aStepThatNeverStartedIsADenialWithNothingDelivered() throws Refusal {
        onWrite = () -> new Effect.NotStarted(new IOException("refused"));

        assertThat(move(2, transfer -> transfer.accept(bytes(2)))).isInstanceOf(Outcome.Denied.class);
        assertThat(permit.deliveredBytes()).isZero();
    }

    @Test
    void anInterruptedStepIsInDoubtThoughItSaysThatItFinished() throws Refusal {
        onWrite = () -> {
            permit.interrupt();
            return Effect.DONE;
        };

        assertThat(move(2, transfer -> transfer.accept(bytes(2)))).isInstanceOf(Outcome.InDoubt.class);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void anInterruptReachesAFlushAndNothingAfterIt() throws Refusal {
        onFlush = () -> {
            permit.interrupt();
            seen.add("interrupted " + Thread.currentThread().isInterrupted());
        };

        move(1, transfer -> transfer.accept(bytes(1)));
        permit.interrupt();

        assertThat(seen).contains("interrupted true");
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aStoppedActGetsNoNewAuthority() throws Refusal {
        Act act = act(
                1,
                Intent.to("there"),
                new HeapOperation(null) {
                    @Override
                    public Target target() {
                        return new Noting();
                    }
                },
                new Endpoint("buffer", "noting", null));
        Permit stopped = consume(act, authorise(act));
        stopped.stop(Sink.changed());
        byte[] again = authorise(act);

        assertThatThrownBy(() -> sink.renew(stopped, again, content)).isInstanceOf(Refusal.class);
        assertThat(state.calls()).containsOnlyOnce("consumed");
        assertThatIllegalStateException().isThrownBy(() -> sink.measure(List.of(stopped)));
    }

    private final class Noting implements Target {
        @Override
        public String identify() {
            return "noting";
        }

        @Override
        public MemorySegment buffer() {
            return memory;
        }

        @Override
        public Output open(ActId act, long sizeBytes, String suffix, Durability durability) {
            seen.add("open " + sizeBytes + suffix);
            return new Output() {
                @Override
                public Effect write(MemorySegment bytes) {
                    seen.add("write " + bytes.byteSize());
                    return onWrite.get();
                }

                @Override
                public MemorySegment next(long bytes) {
                    seen.add("next " + bytes);
                    return memory.asSlice(0, bytes);
                }

                @Override
                public void putBeside(String besideSuffix, Supplier<byte[]> besideContent) {
                    seen.add("beside " + besideSuffix);
                }

                @Override
                public boolean flush() {
                    onFlush.run();
                    return arrivesAtFinish;
                }

                @Override
                public Arrival finish() {
                    seen.add("finish");
                    return new Arrival.At(0);
                }

                @Override
                public void close() {
                    seen.add("close");
                }
            };
        }
    }
}
