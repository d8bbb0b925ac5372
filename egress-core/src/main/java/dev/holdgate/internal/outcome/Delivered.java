package dev.holdgate.internal.outcome;

import dev.holdgate.Outcome;
import dev.holdgate.Part;
import dev.holdgate.Reduction;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.format.tensor.Parts;
import dev.holdgate.platform.Callbacks;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The outcome of an act that arrived whole. */
public record Delivered(
        Descriptor act, Arrival arrival, Digest content, DigestKey key, Supplier<CompletableFuture<byte[]>> receipts)
        implements Outcome.Released {
    @Override
    public String id() {
        return act.id().toString();
    }

    @Override
    public Optional<Reduction> reduction() {
        return Lineage.of(act.subject()).map(Lineage::reduction);
    }

    @Override
    public List<Part> parts() {
        return Parts.of(act.subject());
    }

    @Override
    public Optional<Path> path() {
        return arrival instanceof Arrival.File(Path path) ? Optional.of(path) : Optional.empty();
    }

    @Override
    public OptionalLong offset() {
        return arrival instanceof Arrival.At(long offset) ? OptionalLong.of(offset) : OptionalLong.empty();
    }

    @Override
    public byte[] digest() {
        return content.toBytes();
    }

    @Override
    public byte[] digestKey() {
        return key.toBytes();
    }

    @Override
    public CompletableFuture<byte[]> receipt() {
        return Callbacks.detach(receipts.get());
    }

    @Override
    public String toString() {
        return switch (arrival) {
            case Arrival.File(Path path) -> "Released[" + path + "]";
            case Arrival.At(long offset) -> "Released[offset " + offset + "]";
            case Arrival.Done _ -> "Released[" + id() + "]";
        };
    }
}
