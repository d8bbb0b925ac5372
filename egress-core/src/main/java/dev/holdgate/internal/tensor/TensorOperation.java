package dev.holdgate.internal.tensor;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.age.AgeFile;
import dev.holdgate.format.age.Chunks;
import dev.holdgate.format.age.Sealer;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.tensor.FileFormat;
import dev.holdgate.format.tensor.Parts;
import dev.holdgate.internal.destination.Route;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.internal.sink.Target;
import dev.holdgate.internal.sink.Transfer;
import dev.holdgate.spi.backend.Parked;
import dev.holdgate.spi.backend.ReductionGroup;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Regions;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The release of a held tensor to an outlet. */
final class TensorOperation implements Operation {
    private static final String SEALED_SUFFIX = ".age";
    private static final Denied PARKED_UNREDUCED = new Denied(
            Code.PRECISION_MISMATCH,
            "egress:parked",
            "the policy now demands a reduction, and a parked act cannot be read",
            "Hold the output again, to have it reduced.");

    private final RegionMeasurer measurer;
    private final DigestKey key;
    private final Route route;
    private final Form form;
    private final @Nullable Reduction asked;
    private volatile Region region;

    private TensorOperation(
            RegionMeasurer measurer, Region region, DigestKey key, Route route, Form form, @Nullable Reduction asked) {
        this.measurer = measurer;
        this.region = region;
        this.key = key;
        this.route = route;
        this.form = form;
        this.asked = asked;
    }

    /** Takes over a region, even if it throws. It keeps nothing of the tensor's source. */
    static TensorOperation of(
            RegionMeasurer measurer, Region region, DigestKey key, Tensor tensor, Custody custody, Route route) {
        try {
            Form form = measurer.forms()
                    .of(tensor, custody, route.outlet().takesFiles() ? FileFormat.of(tensor) : FileFormat.RAW);
            return new TensorOperation(
                    measurer, region, key, route, form, tensor.reduction().orElse(null));
        } catch (RuntimeException | Error failure) {
            region.close();
            throw failure;
        }
    }

    Region region() {
        return region;
    }

    @Override
    public @Nullable Reduction asked() {
        return asked;
    }

    @Override
    public Operation reduce(Supplier<ReductionGroup> group, ActId id, Reduction reduction, DigestKey resultKey)
            throws Refusal {
        if (region instanceof Parked) {
            throw new Refusal(PARKED_UNREDUCED);
        }
        Forms.Reduced known = measurer.forms().reduced(form, reduction, id);
        Form reduced = known.result().withParent(id);
        Region result = group.get().add(region, known.plan(), resultKey);
        return new TensorOperation(measurer, result, resultKey, route, reduced, null);
    }

    @Override
    public long holder() {
        return region.lease();
    }

    @Override
    public CompletableFuture<Measurement> measured() {
        return region.captured();
    }

    @Override
    public Subject subject() {
        CompletableFuture<Measurement> captured = region.captured();
        return form.subject(captured.state() == Future.State.SUCCESS ? captured.resultNow() : null);
    }

    @Override
    public Subject describe() {
        return subject();
    }

    @Override
    public DigestKey key() {
        return key;
    }

    @Override
    public Target target() {
        return route.outlet();
    }

    @Override
    public Endpoint endpoint() {
        return route.endpoint();
    }

    @Override
    public Access access() {
        return route.outlet().access();
    }

    @Override
    public Object turn() {
        return route.outlet().turn();
    }

    @Override
    public boolean isSmall() {
        return form.sizeBytes() <= Regions.SMALL_BYTES && !(region instanceof Parked);
    }

    @Override
    public Measurer measurer() {
        return measurer;
    }

    @Override
    public @Nullable String sealedFor() {
        Sealer sealer = route.sealer();
        return sealer == null ? null : sealer.recipient().text();
    }

    @Override
    public void park() throws Refusal {
        Region held = region;
        if (held instanceof Parked parked) {
            parked.giveUpRoom();
            return;
        }
        region = measurer.regions().park(held);
        held.close();
    }

    @Override
    public void takeRoom() throws Refusal {
        ((Parked) region).takeRoom();
    }

    /** The keys of a sealed file are drawn here, and so under a permit. */
    @Override
    public void read(Permit permit, Transfer transfer) throws IOException, Refusal {
        FileFormat format = form.format();
        byte[] header = format.header(form.name(), format == FileFormat.RAW ? List.of() : Parts.of(subject()));
        String suffix = header.length == 0 ? "" : "." + format.id();
        Sealer sealer = route.sealer();
        if (sealer == null) {
            transfer.announce(header, form.sizeBytes(), suffix);
            region.copyOut(permit, transfer);
            return;
        }
        try (AgeFile file = sealer.newFile()) {
            transfer.announce(
                    file.preamble(),
                    new Chunks(header.length + form.sizeBytes()).sealedBytes(),
                    suffix + SEALED_SUFFIX);
            region.sealOut(permit, header, file.key(), transfer);
        }
        transfer.putBeside(
                ".key" + SEALED_SUFFIX,
                () -> sealer.seal((HexFormat.of().formatHex(key.toBytes()) + "\n").getBytes(US_ASCII)));
    }

    @Override
    public void close() {
        region.close();
    }
}
