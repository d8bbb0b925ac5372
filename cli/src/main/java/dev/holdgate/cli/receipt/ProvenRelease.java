package dev.holdgate.cli.receipt;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.Content;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.merkle.VerificationException;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.spi.state.Progress;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An act that a signed log shows to have been validated and then released: whole, or as a stream that was cut short. */
public final class ProvenRelease {
    private final Checkpoint checkpoint;
    private final Entry.Validated validation;
    private final Entry.Ending ending;
    private final @Nullable Progress streamed;
    private final boolean exact;
    private final Descriptor act;

    private ProvenRelease(
            Receipt receipt,
            Entry.Validated validation,
            Entry.Ending ending,
            @Nullable Progress streamed,
            boolean exact)
            throws MalformedCborException {
        this.checkpoint = receipt.checkpoint();
        this.validation = validation;
        this.ending = ending;
        this.streamed = streamed;
        this.exact = exact;
        this.act = DescriptorCodec.decode(validation.descriptor());
    }

    /** Anyone who can read a log can prove any of its records, so a good proof alone says nothing of a release. */
    public static ProvenRelease of(Receipt receipt) throws VerificationException {
        List<Receipt.Leaf> leaves = receipt.leaves();
        long index = leaves.getFirst().index();
        try {
            if (EntryCodec.decode(leaves.getFirst().bytes()) instanceof Entry.Validated validation
                    && EntryCodec.decode(leaves.getLast().bytes()) instanceof Entry.Ending ending
                    && ending.act() == index) {
                if (leaves.size() == 2 && ending instanceof Entry.Released release) {
                    return new ProvenRelease(receipt, validation, release, release.streamed(), true);
                }
                if (leaves.size() == 3
                        && ending instanceof Entry.CutShort
                        && EntryCodec.decode(leaves.get(1).bytes()) instanceof Entry.Streamed part
                        && part.act() == index) {
                    boolean last = leaves.get(1).index() + 1 == leaves.get(2).index();
                    return new ProvenRelease(receipt, validation, ending, part.progress(), last);
                }
            }
        } catch (MalformedCborException | StateException e) {
            throw new VerificationException("this release cannot read the receipt's records: " + e.getMessage());
        }
        throw new VerificationException("its records are in the log, but do not show that one act was released");
    }

    /** Returns why the rest of a stream was denied, or null if the act was released whole. */
    public Entry.@Nullable CutShort cut() {
        return ending instanceof Entry.CutShort cut ? cut : null;
    }

    /** Returns whether {@link #content} is all that left. Otherwise the receipt shows only that this much did. */
    public boolean isExact() {
        return exact;
    }

    public long policyEpoch() {
        return validation.epochs().policy();
    }

    public Descriptor act() {
        return act;
    }

    public Content content() {
        return Content.of(act.subject(), streamed);
    }

    /** Returns the rules that allowed the act. */
    public List<String> rules() {
        return validation.rules();
    }

    /** Returns the time by the releasing host's clock. */
    public Instant releasedAt() {
        return Instant.ofEpochMilli(validation.wallMillis() + ending.afterMillis());
    }

    public Checkpoint checkpoint() {
        return checkpoint;
    }
}
