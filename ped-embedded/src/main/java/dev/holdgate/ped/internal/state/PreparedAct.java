package dev.holdgate.ped.internal.state;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.budget.Budgets;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Mark;
import dev.holdgate.spi.state.ValidationRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The part of a validation that grows with an act's size, worked out on the caller's thread.
 *
 * @param descriptor its canonical encoding
 * @param budgets as they are stored, with a tally for each rule that has a mark
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PreparedAct(byte[] descriptor, Digest digest, List<Budget> budgets, List<Marks.Wanted> marks)
        implements ValidationRequest.Prepared {
    static final int MAX_DESCRIPTOR_BYTES = 1 << 18;

    private static final ThreadLocal<Sha256> HASHES = ThreadLocal.withInitial(Sha256::new);

    static PreparedAct of(ValidationRequest request, Pseudonyms pseudonyms) throws Refusal {
        byte[] descriptor = encode(request.act());
        List<Budget> budgets = Budget.stored(request.budgets(), text -> Budgets.PSEUDONYM + pseudonyms.of(text));
        List<Marks.Wanted> marks = request.marks().isEmpty() ? List.of() : new ArrayList<>();
        budgets = request.marks().isEmpty() ? budgets : new ArrayList<>(budgets);
        for (Mark mark : request.marks()) {
            List<Digest> spellings = new ArrayList<>();
            for (String text : mark.texts()) {
                spellings.add(pseudonyms.of(text));
            }
            marks.add(new Marks.Wanted(mark, spellings));
            if (!mark.rule().contains(":")) {
                budgets.add(tally(mark.rule(), mark.window()));
            }
        }
        return new PreparedAct(descriptor, HASHES.get().of(descriptor, descriptor.length), budgets, marks);
    }

    /** A mark is a pseudonym, so only its rule's tally shows later that the rule has marks in force. */
    static Budget tally(String rule, Duration window) {
        return new Budget(rule + Budgets.TALLY, null, Budget.UNLIMITED, Budget.UNLIMITED, window, 0L, false);
    }

    static byte[] encode(Descriptor act) throws Refusal {
        byte[] encoded = DescriptorCodec.encode(act);
        if (encoded.length > MAX_DESCRIPTOR_BYTES) {
            throw new Refusal(
                    Code.MALFORMED_ACT,
                    "state:descriptor-size",
                    "the act's description has " + encoded.length + " bytes, and the limit is " + MAX_DESCRIPTOR_BYTES,
                    "Give the act fewer or shorter attributes.");
        }
        return encoded;
    }
}
