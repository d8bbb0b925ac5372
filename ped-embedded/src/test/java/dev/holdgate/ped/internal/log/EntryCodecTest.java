package dev.holdgate.ped.internal.log;

import static dev.holdgate.spi.state.Durability.DISK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.upokecenter.cbor.CBORObject;
import com.upokecenter.cbor.CBORType;
import dev.holdgate.Code;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class EntryCodecTest {
    private static final Revocation TENANT = new Revocation(Scope.TENANT, "żółw");
    private static final Digest DIGEST = new Digest(1, 2, 3, 4);
    private static final Entry.Validated VALIDATED =
            new Entry.Validated(5, new Epochs(1, 2), DISK, List.of("a", "b"), new byte[3]);
    private static final Entry.Revoked REVOKED_BY = new Entry.Revoked(1, 2, TENANT, new Attribution("ann", "a leak"));

    /** One of each type, in the order of their numbers. */
    private static final List<Entry> ENTRIES = List.of(
            new Entry.Segment(new UUID(1, 2), 2, 1, new byte[32]),
            VALIDATED,
            new Entry.Consumed(300, -4),
            new Entry.Released(300, 70_000),
            new Entry.InDoubt(1, 2, "why"),
            new Entry.Denied(1, 2, Code.FAIL_CLOSED, "rule", "why"),
            new Entry.NeverConsumed(1, 2),
            new Entry.Refused(1, Code.FAIL_CLOSED, "rule", "why", new byte[2]),
            new Entry.RefusedMany(1, null, Code.FAIL_CLOSED, 9),
            new Entry.PolicyAdopted(1, 2, DIGEST),
            new Entry.Revoked(1, 2, TENANT),
            new Entry.Lifted(1, 2, Revocation.EVERYTHING),
            new Entry.RunBegan(1, new UUID(3, 4)),
            new Entry.Stopped(1),
            new Entry.Recovered(1, true),
            new Entry.Signed(new byte[5]),
            new Entry.Synced(Long.MAX_VALUE),
            new Entry.Time(1, 2, "boot", 3),
            new Entry.Balance("rule", "acme", 1, new long[] {2, 3, 4}, 5, 6),
            new Entry.StillInForce(new Epochs(1, 2), DIGEST),
            new Entry.StillRevoked(TENANT),
            new Entry.StillOpen(1, VALIDATED, 2L),
            new Entry.Streamed(1, 2, new Progress(3, 4, DIGEST)),
            new Entry.Released(1, 2, new Progress(3, 4, DIGEST)),
            new Entry.CutShort(1, 2, Code.FAIL_CLOSED, "rule", "why"),
            new Entry.Referred(1, List.of("rule"), new byte[2]),
            new Entry.Approved(1, new ReviewApproval(new ActId(new UUID(3, 4), 5), "ann", 6, 7, 8)),
            new Entry.Marked(new ActId(new UUID(3, 4), 5), DIGEST, 6),
            new Entry.Unmarked(new ActId(new UUID(3, 4), 5)),
            new Entry.Resolved(1, new Resolution(new ActId(new UUID(3, 4), 5), true, "ann")),
            new Entry.Superseded(1),
            new Entry.Screened(1, new Matches(new TreeMap<>(Map.of("card", 2L, "email", 3L)), "why")),
            REVOKED_BY,
            new Entry.Lifted(1, 2, TENANT, new Attribution("bob", "")),
            new Entry.StillRevoked(TENANT, REVOKED_BY),
            new Entry.PolicyPiece(1, 2, 5, new byte[3]),
            new Entry.StillValidated(4, 3, 2, new Epochs(1, 2), DISK, List.of("a")),
            new Entry.StillReferred(2, new Entry.Referred(1, List.of("rule"), new byte[2])),
            new Entry.Time(5, 2, "boot", 3, 4),
            new Entry.Restored(2, 1, 3L));

    @Test
    void everyTypeOfRecordIsCborThatAnotherLibraryWritesTheSame() throws Exception {
        for (int type = 0; type < ENTRIES.size(); type++) {
            byte[] encoded = EntryCodec.encode(ENTRIES.get(type));
            CBORObject parsed = CBORObject.DecodeFromBytes(encoded);

            assertThat(parsed.get(0).AsInt32Value()).isEqualTo(type);
            assertThat(parsed.EncodeToBytes()).isEqualTo(encoded);
            assertThat(EntryCodec.decode(encoded)).usingRecursiveComparison().isEqualTo(ENTRIES.get(type));
        }
    }

    @Test
    void anUnknownTypeOrAWrongLengthIsRefused() {
        for (int type : new int[] {-1, 1, 99}) {
            byte[] encoded = CBORObject.NewArray().Add(type).Add(0).EncodeToBytes();

            assertThatThrownBy(() -> EntryCodec.decode(encoded)).isInstanceOf(MalformedCborException.class);
        }
    }

    @Test
    void theManualGivesTheLayoutOfEveryType() throws Exception {
        String page = Files.readString(Path.of(System.getProperty("holdgate.root"), "docs/log-records.md"));
        List<String[]> layouts = Pattern.compile("(?m)^[a-z-]+ += \\[(\\d+, .*)]$")
                .matcher(page)
                .results()
                .map(rule -> rule.group(1).split(", "))
                .toList();

        assertThat(layouts).hasSameSizeAs(ENTRIES);
        for (String[] items : layouts) {
            CBORObject record = CBORObject.DecodeFromBytes(EntryCodec.encode(ENTRIES.get(Integer.parseInt(items[0]))));
            assertThat(items).hasSize(record.size());
            for (int i = 1; i < items.length; i++) {
                assertThat(items[i].replaceFirst(".*: ", "").split(" / "))
                        .as("%s in %s", items[i], record)
                        .containsAnyElementsOf(typesOf(record.get(i)));
            }
        }
    }

    private static List<String> typesOf(CBORObject item) {
        if (item.getType() == CBORType.ByteString) {
            return switch (item.GetByteString().length) {
                case 16 -> List.of("bstr", "uuid");
                case 32 -> List.of("bstr", "hash");
                default -> List.of("bstr");
            };
        }
        return switch (item.getType()) {
            case Integer -> item.AsInt64Value() < 0 ? List.of("int") : List.of("int", "uint", "flag");
            case TextString -> List.of("tstr", "scope");
            case Array -> List.of("[* tstr]", "[* uint]", "[* match]", "validated", "revoked-by", "referred");
            default -> List.of(item.toString());
        };
    }
}
