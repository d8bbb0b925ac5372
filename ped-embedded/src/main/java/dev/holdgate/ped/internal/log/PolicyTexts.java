package dev.holdgate.ped.internal.log;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The encoded files of each policy epoch, joined from their records and cut into records again. A text whose pieces a
 * crash cut short is ignored, and a later text of an epoch replaces an earlier one. One thread at a time may call.
 */
public final class PolicyTexts {
    private static final int PIECE_BYTES = Frames.MAX_BODY_BYTES / 4;

    private final NavigableMap<Long, byte[]> texts = new TreeMap<>();
    private ByteArrayOutputStream joined = new ByteArrayOutputStream();
    private long joinedEpoch;

    public static List<Entry.PolicyPiece> pieces(long epoch, byte[] text) {
        List<Entry.PolicyPiece> pieces = new ArrayList<>();
        for (int at = 0; at < text.length; at += PIECE_BYTES) {
            byte[] piece = Arrays.copyOfRange(text, at, Math.min(text.length, at + PIECE_BYTES));
            pieces.add(new Entry.PolicyPiece(epoch, at, text.length, piece));
        }
        return pieces;
    }

    public void add(Entry.PolicyPiece record) {
        if (record.offset() == 0) {
            joined.reset();
            joinedEpoch = record.epoch();
        }
        if (record.epoch() == joinedEpoch && record.offset() == joined.size()) {
            joined.writeBytes(record.piece());
            if (joined.size() == record.size()) {
                texts.put(joinedEpoch, joined.toByteArray());
                joined = new ByteArrayOutputStream();
            }
        }
    }

    public byte @Nullable [] get(long epoch) {
        return texts.get(epoch);
    }

    /** Records an epoch's text, unless the log has it already. The caller holds the journal's monitor. */
    public void record(Journal journal, long epoch, byte[] text) {
        if (!Arrays.equals(text, texts.get(epoch))) {
            journal.append(pieces(epoch, text));
            texts.put(epoch, text);
        }
    }

    /** Adds the records of the epochs that are still in use, and forgets the others. */
    public void restate(List<Entry> opening, LongPredicate inUse) {
        texts.keySet().removeIf(epoch -> !inUse.test(epoch));
        texts.forEach((epoch, text) -> opening.addAll(pieces(epoch, text)));
    }
}
