package dev.holdgate.ped.internal.log;

import dev.holdgate.Code;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.StateException;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.Revocation;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Records as deterministic CBOR arrays whose first item is their type. The CDDL is in {@code docs/log-records.md}. */
public final class EntryCodec {
    /** The version of the head, the reserve and the record of rules. */
    public static final int VERSION = 1;

    /** The version of new segments. Release 0.1.0 wrote version 1, with no types past {@code RESOLVED}. */
    public static final int SEGMENT_VERSION = 2;

    private static final int SEGMENT = 0;
    private static final int VALIDATED = 1;
    private static final int CONSUMED = 2;
    private static final int RELEASED = 3;
    private static final int IN_DOUBT = 4;
    private static final int DENIED = 5;
    private static final int NEVER_CONSUMED = 6;
    private static final int REFUSED = 7;
    private static final int REFUSED_MANY = 8;
    private static final int POLICY_ADOPTED = 9;
    private static final int REVOKED = 10;
    private static final int LIFTED = 11;
    private static final int RUN_BEGAN = 12;
    private static final int STOPPED = 13;
    private static final int RECOVERED = 14;
    private static final int SIGNED = 15;
    private static final int SYNCED = 16;
    private static final int TIME = 17;
    private static final int BALANCE = 18;
    private static final int STILL_IN_FORCE = 19;
    private static final int STILL_REVOKED = 20;
    private static final int STILL_OPEN = 21;
    private static final int STREAMED = 22;
    private static final int STREAM_RELEASED = 23;
    private static final int CUT_SHORT = 24;
    private static final int REFERRED = 25;
    private static final int APPROVED = 26;
    private static final int MARKED = 27;
    private static final int UNMARKED = 28;
    private static final int RESOLVED = 29;
    private static final int SUPERSEDED = 30;
    private static final int SCREENED = 31;
    private static final int REVOKED_BY = 32;
    private static final int LIFTED_BY = 33;
    private static final int STILL_REVOKED_BY = 34;
    private static final int POLICY_PIECE = 35;
    private static final int STILL_VALIDATED = 36;
    private static final int STILL_REFERRED = 37;
    private static final int TIME_ACROSS_BOOTS = 38;
    private static final int RESTORED = 39;

    /** The length of each type's array. */
    private static final int[] ITEMS = {
        6, 7, 3, 3, 4, 6, 3, 6, 5, 4, 5, 5, 3, 2, 3, 2, 2, 5, 7, 4, 3, 4, 6, 6, 6, 4, 8, 5, 3, 6, 2, 4, 7, 7, 2, 5, 8,
        3, 6, 4
    };

    private EntryCodec() {}

    public static byte[] encode(Entry entry) {
        return write(new CborWriter(), entry).toBytes();
    }

    /** Returns whether the encoded record only speaks of other records, so needs no checkpoint for its own sake. */
    static boolean isBookkeeping(byte[] bytes, int offset) {
        return bytes[offset + 1] == SIGNED || bytes[offset + 1] == SYNCED;
    }

    /** Returns whether a segment's opening may have a record of this type. */
    static boolean restates(Entry entry) {
        return switch (entry) {
            case Entry.StillInForce _, Entry.StillRevoked _, Entry.PolicyPiece _ -> true;
            case Entry.StillOpen _, Entry.StillValidated _, Entry.Streamed _, Entry.Screened _ -> true;
            case Entry.StillReferred _, Entry.Approved _ -> true;
            default -> false;
        };
    }

    static CborWriter write(CborWriter out, Entry entry) {
        return switch (entry) {
            case Entry.Validated e ->
                epochs(start(out, VALIDATED, e.wallMillis()), e.epochs())
                        .integer(e.durability() == Durability.DISK ? 1 : 0)
                        .texts(e.rules())
                        .bytes(e.descriptor());
            case Entry.Consumed e -> start(out, CONSUMED, e.act()).integer(e.afterMillis());
            case Entry.Released e ->
                e.streamed() == null
                        ? start(out, RELEASED, e.act()).integer(e.afterMillis())
                        : progress(start(out, STREAM_RELEASED, e.act()).integer(e.afterMillis()), e.streamed());
            case Entry.Synced e -> start(out, SYNCED, e.records());
            default -> writeRare(out, entry);
        };
    }

    private static CborWriter writeRare(CborWriter out, Entry entry) {
        return switch (entry) {
            case Entry.Validated _, Entry.Consumed _, Entry.Released _, Entry.Synced _ -> write(out, entry);
            case Entry.Segment e ->
                start(out, SEGMENT, e.version())
                        .uuid(e.sink())
                        .integer(e.number())
                        .integer(e.index())
                        .bytes(e.frontier());
            case Entry.Superseded e -> start(out, SUPERSEDED, e.act());
            case Entry.Screened e -> matches(start(out, SCREENED, e.act()), e.matches());
            case Entry.Referred e ->
                start(out, REFERRED, e.wallMillis()).texts(e.rules()).bytes(e.descriptor());
            case Entry.Approved(long wallMillis, ReviewApproval s) ->
                act(start(out, APPROVED, wallMillis), s.act())
                        .text(s.reviewer())
                        .integer(s.expiryMillis())
                        .integer(s.maxActs())
                        .integer(s.maxBytes());
            case Entry.Marked e ->
                e.mark().write(act(start(out, MARKED), e.act())).integer(e.untilMillis());
            case Entry.Unmarked e -> act(start(out, UNMARKED), e.act());
            case Entry.Resolved(long wallMillis, Resolution r) ->
                act(start(out, RESOLVED, wallMillis), r.act())
                        .integer(r.effected() ? 1 : 0)
                        .text(r.by());
            case Entry.InDoubt e ->
                start(out, IN_DOUBT, e.act()).integer(e.afterMillis()).text(e.reason());
            case Entry.Denied e ->
                why(start(out, DENIED, e.act()).integer(e.afterMillis()), e.code(), e.rule(), e.reason());
            case Entry.Streamed e -> progress(start(out, STREAMED, e.act()).integer(e.afterMillis()), e.progress());
            case Entry.CutShort e ->
                why(start(out, CUT_SHORT, e.act()).integer(e.afterMillis()), e.code(), e.rule(), e.reason());
            case Entry.NeverConsumed e -> start(out, NEVER_CONSUMED, e.act()).integer(e.afterMillis());
            case Entry.Refused e ->
                why(start(out, REFUSED, e.wallMillis()), e.code(), e.rule(), e.reason())
                        .bytes(e.descriptor());
            case Entry.RefusedMany e ->
                optional(start(out, REFUSED_MANY, e.wallMillis()), e.tenant())
                        .text(e.code().id())
                        .integer(e.count());
            case Entry.PolicyAdopted e ->
                e.policy().write(start(out, POLICY_ADOPTED, e.wallMillis()).integer(e.epoch()));
            case Entry.PolicyPiece e ->
                start(out, POLICY_PIECE, e.epoch())
                        .integer(e.offset())
                        .integer(e.size())
                        .bytes(e.piece());
            case Entry.Revoked e -> change(out, e.attribution() == null ? REVOKED : REVOKED_BY, e);
            case Entry.Lifted e -> change(out, e.attribution() == null ? LIFTED : LIFTED_BY, e);
            case Entry.RunBegan e -> start(out, RUN_BEGAN, e.wallMillis()).uuid(e.run());
            case Entry.Stopped e -> start(out, STOPPED, e.wallMillis());
            case Entry.Recovered e -> start(out, RECOVERED, e.wallMillis()).integer(e.tailUnknown() ? 1 : 0);
            case Entry.Signed e -> start(out, SIGNED).bytes(e.note());
            case Entry.Time e -> {
                start(out, e.uncertainMillis() == 0 ? TIME : TIME_ACROSS_BOOTS, e.budgetMillis())
                        .integer(e.wallMillis())
                        .text(e.boot())
                        .integer(e.uptimeMillis());
                yield e.uncertainMillis() == 0 ? out : out.integer(e.uncertainMillis());
            }
            case Entry.Restored e -> {
                start(out, RESTORED, e.wallMillis()).integer(e.backupMillis());
                yield e.lostRecords() == null ? out.undefined() : out.integer(e.lostRecords());
            }
            case Entry.Balance e ->
                integers(
                                optional(start(out, BALANCE).text(e.rule()), e.tenant())
                                        .integer(e.windowMillis()),
                                e.spent())
                        .integer(e.reservedBytes())
                        .integer(e.reservedActs());
            case Entry.StillInForce e -> {
                epochs(start(out, STILL_IN_FORCE), e.epochs());
                yield e.policy() == null ? out.undefined() : e.policy().write(out);
            }
            case Entry.StillRevoked e ->
                e.origin() == null
                        ? revocation(start(out, STILL_REVOKED), e.revocation())
                        : write(start(out, STILL_REVOKED_BY), e.origin());
            case Entry.StillReferred e -> write(start(out, STILL_REFERRED, e.index()), e.referral());
            case Entry.StillValidated e ->
                epochs(start(out, STILL_VALIDATED, e.act()).integer(e.index()).integer(e.wallMillis()), e.epochs())
                        .integer(e.durability() == Durability.DISK ? 1 : 0)
                        .texts(e.rules());
            case Entry.StillOpen e -> {
                write(start(out, STILL_OPEN, e.act()), e.validation());
                yield e.consumedAfterMillis() == null ? out.undefined() : out.integer(e.consumedAfterMillis());
            }
        };
    }

    private static CborWriter start(CborWriter out, int type) {
        return out.array(ITEMS[type]).integer(type);
    }

    private static CborWriter start(CborWriter out, int type, long first) {
        return start(out, type).integer(first);
    }

    private static CborWriter act(CborWriter out, ActId act) {
        return out.uuid(act.run()).integer(act.sequence());
    }

    private static CborWriter epochs(CborWriter out, Epochs epochs) {
        return out.integer(epochs.policy()).integer(epochs.revocation());
    }

    private static CborWriter progress(CborWriter out, Progress progress) {
        return progress.digest().write(out.integer(progress.bytes()).integer(progress.chunks()));
    }

    private static CborWriter matches(CborWriter out, Matches matches) {
        out.array(matches.counts().size());
        matches.counts().forEach((name, count) -> out.array(2).text(name).integer(count));
        return optional(out, matches.withheld());
    }

    private static CborWriter why(CborWriter out, Code code, String rule, String reason) {
        return out.text(code.id()).text(rule).text(reason);
    }

    private static CborWriter change(CborWriter out, int type, Entry.RevokedOrLifted change) {
        revocation(start(out, type, change.wallMillis()).integer(change.epoch()), change.revocation());
        Attribution attribution = change.attribution();
        return attribution == null ? out : out.text(attribution.by()).text(attribution.reason());
    }

    private static CborWriter revocation(CborWriter out, Revocation revocation) {
        return out.text(name(revocation.scope())).text(revocation.name());
    }

    private static CborWriter optional(CborWriter out, @Nullable String text) {
        return text == null ? out.undefined() : out.text(text);
    }

    private static CborWriter integers(CborWriter out, long[] integers) {
        out.array(integers.length);
        for (long integer : integers) {
            out.integer(integer);
        }
        return out;
    }

    private static String name(Revocation.Scope scope) {
        return scope.name().toLowerCase(Locale.ROOT);
    }

    /**
     * Reads one whole record.
     *
     * @throws StateException if it starts a segment of a later version
     */
    public static Entry decode(byte[] encoded) throws MalformedCborException {
        CborReader in = new CborReader(encoded);
        try {
            Entry entry = read(in);
            in.end();
            return entry;
        } catch (IllegalArgumentException _) {
            throw new MalformedCborException("found a name that no record may have");
        }
    }

    private static Entry read(CborReader in) throws MalformedCborException {
        int items = in.array();
        int type = in.smallInteger();
        long version = type == SEGMENT ? in.integer() : VERSION;
        if (version != VERSION && version != SEGMENT_VERSION) {
            throw otherVersion("log segment", version, "versions 1 and 2");
        }
        if (type < 0 || type >= ITEMS.length || items != ITEMS[type]) {
            throw new MalformedCborException("found no known type of record");
        }
        return switch (type) {
            case SEGMENT -> new Entry.Segment(version, in.uuid(), in.integer(), in.integer(), in.bytes());
            case VALIDATED -> validated(in);
            case SUPERSEDED -> new Entry.Superseded(in.integer());
            case SCREENED -> new Entry.Screened(in.integer(), matches(in));
            case REFERRED -> referred(in);
            case STILL_REFERRED ->
                new Entry.StillReferred(
                        in.integer(), referred(in.array(ITEMS[REFERRED]).key(REFERRED)));
            case APPROVED -> new Entry.Approved(in.integer(), approval(in));
            case MARKED -> new Entry.Marked(act(in), Digest.read(in), in.integer());
            case UNMARKED -> new Entry.Unmarked(act(in));
            case RESOLVED -> new Entry.Resolved(in.integer(), resolution(in));
            case CONSUMED -> new Entry.Consumed(in.integer(), in.integer());
            case RELEASED -> new Entry.Released(in.integer(), in.integer());
            case IN_DOUBT -> new Entry.InDoubt(in.integer(), in.integer(), in.text());
            case DENIED -> new Entry.Denied(in.integer(), in.integer(), code(in), in.text(), in.text());
            case STREAMED -> new Entry.Streamed(in.integer(), in.integer(), progress(in));
            case STREAM_RELEASED -> new Entry.Released(in.integer(), in.integer(), progress(in));
            case CUT_SHORT -> new Entry.CutShort(in.integer(), in.integer(), code(in), in.text(), in.text());
            case NEVER_CONSUMED -> new Entry.NeverConsumed(in.integer(), in.integer());
            case REFUSED -> new Entry.Refused(in.integer(), code(in), in.text(), in.text(), in.bytes());
            case REFUSED_MANY -> new Entry.RefusedMany(in.integer(), optional(in), code(in), in.integer());
            case POLICY_ADOPTED -> new Entry.PolicyAdopted(in.integer(), in.integer(), Digest.read(in));
            case REVOKED -> new Entry.Revoked(in.integer(), in.integer(), revocation(in));
            case LIFTED -> new Entry.Lifted(in.integer(), in.integer(), revocation(in));
            case REVOKED_BY -> new Entry.Revoked(in.integer(), in.integer(), revocation(in), attribution(in));
            case LIFTED_BY -> new Entry.Lifted(in.integer(), in.integer(), revocation(in), attribution(in));
            case STILL_REVOKED_BY -> stillRevoked(in);
            case POLICY_PIECE -> new Entry.PolicyPiece(in.integer(), in.integer(), in.integer(), in.bytes());
            case STILL_VALIDATED ->
                new Entry.StillValidated(
                        in.integer(), in.integer(), in.integer(), epochs(in), durability(in), in.texts());
            case RUN_BEGAN -> new Entry.RunBegan(in.integer(), in.uuid());
            case STOPPED -> new Entry.Stopped(in.integer());
            case RECOVERED -> new Entry.Recovered(in.integer(), flag(in));
            case SIGNED -> new Entry.Signed(in.bytes());
            case SYNCED -> new Entry.Synced(in.integer());
            case TIME -> new Entry.Time(in.integer(), in.integer(), in.text(), in.integer());
            case TIME_ACROSS_BOOTS -> new Entry.Time(in.integer(), in.integer(), in.text(), in.integer(), in.integer());
            case RESTORED -> new Entry.Restored(in.integer(), in.integer(), in.skipUndefined() ? null : in.integer());
            case BALANCE ->
                new Entry.Balance(in.text(), optional(in), in.integer(), triples(in), in.integer(), in.integer());
            case STILL_IN_FORCE -> new Entry.StillInForce(epochs(in), in.skipUndefined() ? null : Digest.read(in));
            case STILL_REVOKED -> new Entry.StillRevoked(revocation(in));
            default ->
                new Entry.StillOpen(
                        in.integer(),
                        validated(in.array(ITEMS[VALIDATED]).key(VALIDATED)),
                        in.skipUndefined() ? null : in.integer());
        };
    }

    /** Refuses a stored format of any version but this release's. */
    public static void requireVersion(String format, long version) {
        if (version != VERSION) {
            throw otherVersion(format, version, "version " + VERSION);
        }
    }

    private static StateException otherVersion(String format, long version, String known) {
        return new StateException(
                StateException.Kind.UNUSABLE,
                "the state has a " + format + " of version " + version + ", and this release reads only " + known
                        + ". Use a later release.");
    }

    private static Entry.Validated validated(CborReader in) throws MalformedCborException {
        return new Entry.Validated(in.integer(), epochs(in), durability(in), in.texts(), in.bytes());
    }

    private static Entry.Referred referred(CborReader in) throws MalformedCborException {
        return new Entry.Referred(in.integer(), in.texts(), in.bytes());
    }

    private static Durability durability(CborReader in) throws MalformedCborException {
        return flag(in) ? Durability.DISK : Durability.PROCESS;
    }

    private static Attribution attribution(CborReader in) throws MalformedCborException {
        return new Attribution(in.text(), in.text());
    }

    private static Entry.StillRevoked stillRevoked(CborReader in) throws MalformedCborException {
        int items = in.array();
        int type = in.smallInteger();
        if ((type != REVOKED && type != REVOKED_BY) || items != ITEMS[type]) {
            throw new MalformedCborException("found a restated revocation that holds none");
        }
        Entry.Revoked origin =
                new Entry.Revoked(in.integer(), in.integer(), revocation(in), type == REVOKED ? null : attribution(in));
        return new Entry.StillRevoked(origin.revocation(), origin);
    }

    private static ReviewApproval approval(CborReader in) throws MalformedCborException {
        return new ReviewApproval(act(in), in.text(), in.integer(), in.integer(), in.integer());
    }

    private static ActId act(CborReader in) throws MalformedCborException {
        return new ActId(in.uuid(), in.integer());
    }

    private static Resolution resolution(CborReader in) throws MalformedCborException {
        return new Resolution(act(in), flag(in), in.text());
    }

    private static Epochs epochs(CborReader in) throws MalformedCborException {
        return new Epochs(in.integer(), in.integer());
    }

    private static Progress progress(CborReader in) throws MalformedCborException {
        return new Progress(in.integer(), in.integer(), Digest.read(in));
    }

    private static Matches matches(CborReader in) throws MalformedCborException {
        SortedMap<String, Long> counts = new TreeMap<>();
        for (int left = in.array(); left > 0; left--) {
            String name = in.array(2).text();
            if (!counts.isEmpty() && name.compareTo(counts.lastKey()) <= 0) {
                throw new MalformedCborException("found counts of matches that are not in the order of their names");
            }
            counts.put(name, in.integer());
        }
        return new Matches(counts, optional(in));
    }

    private static boolean flag(CborReader in) throws MalformedCborException {
        long flag = in.integer();
        if (flag != 0 && flag != 1) {
            throw new MalformedCborException("found a flag that is neither 0 nor 1");
        }
        return flag == 1;
    }

    private static @Nullable String optional(CborReader in) throws MalformedCborException {
        return in.skipUndefined() ? null : in.text();
    }

    private static long[] triples(CborReader in) throws MalformedCborException {
        long[] integers = new long[in.array()];
        if (integers.length % 3 != 0) {
            throw new MalformedCborException("found a budget with part of a slice");
        }
        for (int i = 0; i < integers.length; i++) {
            integers[i] = in.integer();
        }
        return integers;
    }

    private static Code code(CborReader in) throws MalformedCborException {
        String id = in.text();
        for (Code code : Code.values()) {
            if (code.id().equals(id)) {
                return code;
            }
        }
        throw new MalformedCborException("found an unknown failure code");
    }

    private static Revocation revocation(CborReader in) throws MalformedCborException {
        String name = in.text();
        for (Revocation.Scope scope : Revocation.Scope.values()) {
            if (name(scope).equals(name)) {
                return new Revocation(scope, in.text());
            }
        }
        throw new MalformedCborException("found an unknown scope of revocation");
    }
}
