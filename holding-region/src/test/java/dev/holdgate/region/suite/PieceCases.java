package dev.holdgate.region.suite;

import static dev.holdgate.region.suite.Expected.assertDenied;
import static dev.holdgate.region.suite.Harness.BUFFER;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static dev.holdgate.region.suite.Harness.SEALED_BUFFER;
import static dev.holdgate.region.suite.Harness.SEALED_CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.format.age.Chunks;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.testing.Age;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No window is left between the check of a byte and its copy, whenever a stray write comes. */
public interface PieceCases extends Cases {
    /** Has the channel change a byte of the region just before it reads the write that takes it past an offset. */
    private static void changeOnceAt(Harness h, long arrived, long address, byte original) {
        h.channel().beforeWrite(() -> {
            if (h.channel().size() >= arrived) {
                h.rig().write(address, new byte[] {(byte) ~original});
            }
        });
    }

    private static void assertOnlyAuthorisedBytesLeft(Harness h, Outcome outcome, byte[] bytes) {
        byte[] arrived = h.channel().bytes();
        assertThat(Arrays.mismatch(arrived, Arrays.copyOf(bytes, arrived.length)))
                .as("first wrong byte")
                .isEqualTo(-1);
        if (arrived.length == 0) {
            assertDenied(outcome, Code.ACT_MISMATCH);
        } else {
            assertThat(outcome)
                    .isInstanceOf(arrived.length == bytes.length ? Outcome.Released.class : Outcome.InDoubt.class);
        }
    }

    /** The change comes once so many KiB have arrived, or with -1 while the act is being authorised. */
    @Tag("large")
    @ParameterizedTest
    @CsvSource({
        "-1, 0, Denied",
        "-1, 67108863, InDoubt",
        "0, 5, Released",
        "0, 40000000, InDoubt",
        "32768, 33554432, Released",
        "49152, 67108863, InDoubt"
    })
    default void aByteThatChangesInA64MibRegionNeverArrives(int afterKib, int offset, String ending) {
        Harness h = harness();
        h.start(LIMITS.capacityBytes(64 * MIB));
        long address = h.poolBase() + offset;
        byte[] bytes = h.randomBytes(64 * MIB);
        if (afterKib < 0) {
            h.whileAuthorising(_ -> h.rig().write(address, new byte[] {(byte) ~bytes[offset]}));
        } else {
            changeOnceAt(h, (long) afterKib * KIB, address, bytes[offset]);
        }

        Outcome outcome = h.hold(bytes, CHANNEL).release().join();

        assertOnlyAuthorisedBytesLeft(h, outcome, bytes);
        assertThat(outcome.getClass().getSimpleName().replace("Delivered", "Released"))
                .isEqualTo(ending);
    }

    /** Only the destination can tell a byte that was hashed from one that was copied a moment later. */
    @RepeatedTest(3)
    default void aByteThatFlickersNeverArrivesChanged() throws InterruptedException {
        Harness h = harness();
        h.start(LIMITS.capacityBytes(7 * MIB));
        long region = h.poolBase();
        byte[] bytes = h.randomBytes(7 * MIB);
        Held held = h.hold(bytes, CHANNEL);
        held.sourceReusable().join();
        CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        Random random = new Random(Arrays.hashCode(bytes));
        Thread writer = Thread.ofPlatform().start(() -> {
            while (!outcome.isDone()) {
                int offset = random.nextInt(bytes.length);
                h.rig().write(region + offset, new byte[] {(byte) ~bytes[offset]});
                if (!outcome.isDone()) {
                    h.rig().write(region + offset, new byte[] {bytes[offset]});
                }
            }
        });
        // The last write may come after the wipe, so the pool is not checked.
        outcome.complete(held.release().join());
        writer.join();
        h.egress().close();

        assertOnlyAuthorisedBytesLeft(h, outcome.join(), bytes);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, SMALL, 64 * KIB, LARGE})
    default void aChangeWhileTheDestinationReadsDoesNotReachIt(int size) {
        Harness h = harness();
        long region = h.poolBase();
        byte[] bytes = h.randomBytes(size);
        changeOnceAt(h, 0, region + size - 1, bytes[size - 1]);

        h.assertArrives(h.hold(bytes, CHANNEL), bytes);
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    default void aChangeOnceASealedFileHasBegunDoesNotReachIt(int size) throws Exception {
        Harness h = harness();
        long region = h.poolBase();
        byte[] bytes = h.randomBytes(size);
        changeOnceAt(h, 0, region + size - 1, bytes[size - 1]);

        assertThat(h.hold(bytes, SEALED_CHANNEL).release().join()).isInstanceOf(Outcome.Released.class);

        assertThat(Arrays.mismatch(Age.decrypt(h.channel().bytes()), bytes)).isEqualTo(-1);
    }

    @Test
    default void aSealedReleaseStopsBeforeAPieceThatHasChanged() {
        Harness h = harness();
        h.start(LIMITS.capacityBytes(9 * MIB));
        long region = h.poolBase();
        byte[] bytes = h.randomBytes(9 * MIB);
        changeOnceAt(h, 0, region + 8 * MIB, bytes[8 * MIB]);

        assertThat(h.hold(bytes, SEALED_CHANNEL).release().join()).isInstanceOf(Outcome.InDoubt.class);

        assertThat(h.channel().size()).isBetween(1, 184 + (int) new Chunks(8 * MIB).sealedBytes());
    }

    @Test
    default void aChangeInTheFirstPieceIsADenialAtEveryKindOfDestination(@TempDir Path directory) {
        Harness h = harness();
        h.declare("files", new Declaration(Declaration.DIRECTORY, directory, null, null, null));
        for (Intent intent : List.of(CHANNEL, BUFFER, SEALED_CHANNEL, SEALED_BUFFER, Intent.to("files"))) {
            long region = h.poolBase();
            byte[] bytes = h.randomBytes(MIB - 4 * KIB);
            h.whileAuthorising(_ -> h.rig().write(region + 7, new byte[] {(byte) ~bytes[7]}));

            assertDenied(h.hold(bytes, intent).release().join(), Code.ACT_MISMATCH);
        }

        h.assertNothingLeft();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    default void twoPiecesThatChangePlacesAreRefused() {
        Harness h = harness();
        long region = h.poolBase();
        byte[] bytes = h.randomBytes(512 * KIB);
        h.whileAuthorising(_ -> {
            h.rig().write(region, Arrays.copyOfRange(bytes, 256 * KIB, 512 * KIB));
            h.rig().write(region + 256 * KIB, Arrays.copyOf(bytes, 256 * KIB));
        });

        assertDenied(h.hold(bytes, CHANNEL).release().join(), Code.ACT_MISMATCH);
    }

    /** Their nodes lie in one table, by address. */
    @Test
    default void largeNeighboursKeepTheirOwnNodes() {
        Harness h = harness();
        h.start(LIMITS.capacityBytes(3 * MIB));
        List<byte[]> outputs = IntStream.of(256 * KIB + 1, 65 * KIB, 256 * KIB + 1, 100, 512 * KIB + 1, 256 * KIB + 1)
                .mapToObj(h::randomBytes)
                .toList();
        List<Held> acts = outputs.stream().map(bytes -> h.hold(bytes, CHANNEL)).toList();
        acts.forEach(held -> held.sourceReusable().join());

        for (int i = 0; i < acts.size(); i++) {
            h.assertArrives(acts.get(i), outputs.get(i));
        }
    }
}
