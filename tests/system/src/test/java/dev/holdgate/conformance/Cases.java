package dev.holdgate.conformance;

import static dev.holdgate.conformance.Draft.list;
import static dev.holdgate.conformance.Draft.map;
import static dev.holdgate.conformance.Draft.replacing;
import static dev.holdgate.conformance.Judge.Verdict.ACCEPT;
import static dev.holdgate.conformance.Judge.Verdict.DENY;
import static dev.holdgate.conformance.Judge.Verdict.INVALID;
import static dev.holdgate.conformance.Judge.Verdict.UNSUPPORTED;
import static dev.holdgate.conformance.ReceiptDraft.editing;

import com.upokecenter.cbor.CBORObject;
import dev.holdgate.format.authority.SignedAuthority;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The source of the conformance vectors. Each verdict is taken from the profile, and not from running a verifier. */
final class Cases {
    static final List<Case<Draft>> AUTHORITY = new ArrayList<>();
    static final List<Case<ReceiptDraft>> RECEIPTS = new ArrayList<>();

    record Case<T>(String about, String name, Judge.Verdict verdict, Consumer<T> change) {}

    static {
        structure();
        text();
        numbers();
        labels();
        bindings();
        receipts();
    }

    private Cases() {}

    private static void add(String about, String name, Judge.Verdict verdict, Consumer<Draft> change) {
        AUTHORITY.add(new Case<>(about, name, verdict, change));
    }

    private static void receipt(String name, Judge.Verdict verdict, Consumer<ReceiptDraft> change) {
        RECEIPTS.add(new Case<>("receipt", name, verdict, change));
    }

    /** Two spellings are each good for themselves, and never for the other. */
    private static void apart(String about, String one, String other, BiConsumer<Draft, String> set) {
        add(about, other + ", as authorised", ACCEPT, d -> set.accept(d, other));
        add(about, other + ", where " + one + " was authorised", DENY, d -> {
            set.accept(d, one);
            CBORObject scope = CBORObject.DecodeFromBytes(d.scope.EncodeToBytes());
            set.accept(d.authorise(), other);
            d.claims.Set(7, scope);
        });
    }

    private static void structure() {
        add("valid", "the plain act", ACCEPT, _ -> {});
        add("duplicate keys", "one key in two maps", ACCEPT, d -> d.attributes.Set("0", 0));
        add(
                "duplicate keys",
                "in the attributes",
                INVALID,
                d -> d.encodedDescriptor = replacing("08a4616e182a", "08a5616e182a616e182b"));
        add(
                "duplicate keys",
                "in the descriptor",
                INVALID,
                d -> d.encodedDescriptor = replacing("a90001", "aa00010001"));
        add("unknown fields", "an attribute that was authorised", ACCEPT, d -> d.attributes.Set("colour", "red"));
        add(
                "unknown fields",
                "an attribute that was not",
                DENY,
                d -> d.authorise().attributes.Set("colour", "red"));
        add("unknown fields", "in the descriptor", INVALID, d -> d.descriptor.Set(9, 0));
        add("unknown fields", "in the intent", INVALID, d -> d.intent.Set(17, "x"));
        add("unknown critical fields", "an attribute called crit", ACCEPT, d -> d.attributes.Set("crit", list(1)));
        add("unknown critical fields", "a further claim", INVALID, d -> d.claims.Add("critical"));
        add(
                "unknown critical fields",
                "a crit header",
                INVALID,
                d -> d.authority = replacing("46a2012703183c", "4aa301270281186303183c"));
        add("null versus absent", "an absent tenant", ACCEPT, d -> d.intent.Remove(CBORObject.FromObject(3)));
        add("null versus absent", "a null tenant", INVALID, d -> d.intent.Set(3, CBORObject.Null));
        add(
                "null versus absent",
                "an unknown attribute for an absent one",
                DENY,
                d -> d.authorise().attributes.Set("x", CBORObject.Undefined));
        add("null versus absent", "an unknown endpoint", DENY, d -> d.descriptor.Set(3, CBORObject.Undefined));
        add("null versus absent", "an unknown measurement", DENY, d -> d.descriptor.Set(7, CBORObject.Undefined));
        add("empty versus absent", "an empty tenant", ACCEPT, d -> d.intent.Set(3, ""));
        add(
                "empty versus absent",
                "an empty model for an absent one",
                DENY,
                d -> d.authorise().intent.Set(2, ""));
        add("empty versus absent", "an empty purpose under a scope with none", DENY, d -> {
            d.intent.Set(1, "");
            d.scope.Set(1, list());
        });
        add("unexpected arrays", "an empty list of numbers", ACCEPT, d -> d.attributes.Set("shape", list()));
        add(
                "unexpected arrays",
                "a list for a number",
                DENY,
                d -> d.authorise().attributes.Set("n", list(42)));
        add("unexpected arrays", "a list of tenants", INVALID, d -> d.intent.Set(3, list("acme")));
        add("unexpected arrays", "two purposes", INVALID, d -> d.scope.Set(1, list("café", "ads")));
        add(
                "reordering",
                "a sequence in another order, as authorised",
                ACCEPT,
                d -> d.attributes.Set("shape", list(21, 2)));
        add(
                "reordering",
                "a sequence in another order",
                DENY,
                d -> d.authorise().attributes.Set("shape", list(21, 2)));
        add("reordering", "a set out of order", INVALID, d -> d.intent.Set(7, list("EU", "DE")));
        add("reordering", "a set in the order of UTF-16", ACCEPT, d -> d.intent.Set(7, list("😀", "ｚ")));
        add(
                "reordering",
                "fields",
                INVALID,
                d -> d.encodedDescriptor = replacing("0564686f737406182a", "06182a0564686f7374"));
        add(
                "reordering",
                "nested fields",
                INVALID,
                d -> d.encodedDescriptor = replacing("616e182a647665726264504f5354", "647665726264504f5354616e182a"));
        add("alternate encodings", "the least number with a second byte", ACCEPT, d -> d.attributes.Set("n", 24));
        add("alternate encodings", "a long head", INVALID, d -> d.encodedDescriptor = replacing("06182a", "0619002a"));
        add(
                "alternate encodings",
                "an indefinite length",
                INVALID,
                d -> d.encodedDescriptor = replacing("820215", "9f0215ff"));
        add(
                "alternate encodings",
                "a byte after the end",
                INVALID,
                d -> d.presentation = bytes -> Arrays.copyOf(bytes, bytes.length + 1));
        add("alternate encodings", "untagged COSE", INVALID, d -> d.authority = replacing("d284", "84"));
        add(
                "alternate encodings",
                "overlong UTF-8",
                INVALID,
                d -> d.encodedDescriptor = replacing("6461636d65", "65c1a1636d65"));
        add("stale versions", "version 1", ACCEPT, d -> d.descriptor.Set(0, 1));
        add("stale versions", "a descriptor of version 0", UNSUPPORTED, d -> d.descriptor.Set(0, 0));
        add("stale versions", "claims of version 0", UNSUPPORTED, d -> d.claims.Set(0, 0));
        add("unsupported profiles", "an attribute that names another", ACCEPT, d -> d.attributes.Set("version", 2));
        add(
                "unsupported profiles",
                "a descriptor of version 2, in a new form",
                UNSUPPORTED,
                d -> d.descriptor.Set(0, 2).Set(9, true));
        add(
                "unsupported profiles",
                "claims of version 2",
                UNSUPPORTED,
                d -> d.claims.Set(0, 2).Add(0));
        add("unsupported profiles", "another algorithm", INVALID, d -> d.authority = replacing("a2012703", "a2012603"));
        add(
                "duplicate identifiers",
                "an agent twice in a delegation",
                ACCEPT,
                d -> d.intent.Set(13, list("task", list(map(0, "helper"), map(0, "helper")))));
        add("duplicate identifiers", "a name twice in a set", INVALID, d -> d.intent.Set(7, list("EU", "EU")));
        add("duplicate identifiers", "a nonce that was consumed", DENY, d -> d.claims.Set(3, 5));
    }

    private static void labels() {
        apart(
                "binding",
                "free",
                "paid",
                (d, tier) -> d.intent.Set(15, CBORObject.NewMap().Add("tier", tier)));
        apart("binding", "request-1", "request-2", (d, request) -> d.intent.Set(16, request));
        add("empty versus absent", "no labels, written out", INVALID, d -> d.intent.Set(15, CBORObject.NewMap()));
        add(
                "binding",
                "a label's key with a space",
                INVALID,
                d -> d.intent.Set(15, CBORObject.NewMap().Add("a b", "c")));
        add("overflow", "as many labels as there may be", ACCEPT, d -> d.intent.Set(15, manyLabels(32)));
        add("overflow", "one label too many", INVALID, d -> d.intent.Set(15, manyLabels(33)));
        add("overflow", "a request at its limit", ACCEPT, d -> d.intent.Set(16, "r".repeat(256)));
        add("overflow", "a request past its limit", INVALID, d -> d.intent.Set(16, "r".repeat(257)));
    }

    private static CBORObject manyLabels(int count) {
        CBORObject labels = CBORObject.NewMap();
        for (int i = 0; i < count; i++) {
            labels.Add("k" + i, "v");
        }
        return labels;
    }

    private static void text() {
        BiConsumer<Draft, String> tenant = (d, name) -> d.intent.Set(3, name);
        BiConsumer<Draft, String> url = (d, text) -> {
            d.endpoint.Set(1, text);
            d.scope.Set(3, text);
        };
        apart("Unicode equivalents and confusables", "caf\u00e9", "cafe\u0301", tenant);
        apart("Unicode equivalents and confusables", "acme", "\u0430cme", tenant);
        apart("Unicode equivalents and confusables", "acme", "\ufeffacme", tenant);
        apart("URI normalization differences", Draft.URL, "https://example.com:443/a", url);
        apart("URI normalization differences", Draft.URL, "https://example.com/b/../a", url);
        apart("case differences", Draft.URL, "https://EXAMPLE.com/a", url);
        apart("case differences", "acme", "Acme", tenant);
        add("case differences", "a class in lower case", INVALID, d -> d.descriptor.Set(4, "data_export"));
        add("case differences", "custody in capitals", INVALID, d -> d.descriptor.Set(5, "HOST"));
        apart("trailing separators", Draft.URL, Draft.URL + "/", url);
        apart("trailing separators", Draft.URL, "https://example.com./a", url);
        apart("percent encoding", Draft.URL, "https://example.com/%61", url);
        apart(
                "timezone differences",
                "2026-01-01T00:00:00Z",
                "2026-01-01T01:00:00+01:00",
                (d, time) -> d.attributes.Set("since", time));
        add(
                "timezone differences",
                "an expiry with an offset",
                INVALID,
                d -> d.claims.Set(4, CBORObject.FromObjectAndTag("2026-01-01T01:00:00+01:00", 0)));
        add("overflow", "a name at its limit", ACCEPT, d -> tenant.accept(d, "😀".repeat(512)));
        add("overflow", "a name past its limit", INVALID, d -> tenant.accept(d, "😀".repeat(512) + "a"));
    }

    private static void numbers() {
        add("numeric type differences", "text, as authorised", ACCEPT, d -> d.attributes.Set("n", "42"));
        add(
                "numeric type differences",
                "text for a number",
                DENY,
                d -> d.authorise().attributes.Set("n", "42"));
        add("numeric type differences", "a float", INVALID, d -> d.descriptor.Set(6, 42.0));
        add("numeric type differences", "a boolean", INVALID, d -> d.attributes.Set("n", true));
        add(
                "numeric type differences",
                "a bignum",
                INVALID,
                d -> d.encodedDescriptor = replacing("06182a", "06c2412a"));
        add(
                "overflow",
                "the greatest and least integers",
                ACCEPT,
                d -> d.attributes.Set("shape", list(Long.MAX_VALUE, Long.MIN_VALUE)));
        add("overflow", "2^63", INVALID, d -> d.encodedDescriptor = replacing("616e182a", "616e1b8000000000000000"));
        add("overflow", "holders that one double stands for", DENY, d -> {
            d.claims.Set(8, 9_007_199_254_740_993L);
            d.sink.put("holder", "9007199254740992");
        });
        add("overflow", "a clock that wraps before the expiry", ACCEPT, d -> {
            d.claims.Set(4, Long.MIN_VALUE);
            d.sink.put("now", Long.toString(Long.MAX_VALUE));
        });
        add("negative and out-of-range values", "a negative attribute", ACCEPT, d -> d.attributes.Set("n", -42));
        add("negative and out-of-range values", "a negative size", INVALID, d -> d.descriptor.Set(6, -1));
        add("negative and out-of-range values", "a negative nonce", INVALID, d -> d.claims.Set(3, -1));
        add(
                "negative and out-of-range values",
                "53 mantissa bits",
                INVALID,
                d -> d.descriptor.Set(7, map(0, new byte[32], 1, 53)));
        add("malformed timestamps", "the last instant", ACCEPT, d -> d.claims.Set(4, 1001));
        add("malformed timestamps", "the instant of expiry", DENY, d -> d.claims.Set(4, 1000));
        add("malformed timestamps", "text", INVALID, d -> d.claims.Set(4, "2000"));
        add(
                "malformed timestamps",
                "a tagged time",
                INVALID,
                d -> d.claims.Set(4, CBORObject.FromObjectAndTag(2000, 1)));
    }

    private static void bindings() {
        add("binding", "another PED", INVALID, d -> d.signer = Draft.THIEF);
        add("binding", "stolen, with the thief's proof", INVALID, d -> d.prover = Draft.THIEF);
        add("binding", "stolen, with no proof", INVALID, d -> d.proof = _ -> new byte[0]);
        add(
                "binding",
                "the proof of other authority",
                INVALID,
                d -> d.proof = _ -> SignedAuthority.sign(
                        list("holdgate proof", new byte[32]).EncodeToBytes(), Draft.HOLDER));
        add("binding", "another sink", DENY, d -> d.sink.put("id", "cc".repeat(16)));
        add("binding", "another run", DENY, d -> d.sink.put("run", "cc".repeat(16)));
        add(
                "binding",
                "an old policy",
                DENY,
                d -> d.sink.putArray("epochs").add("4").add("4"));
        add(
                "binding",
                "old revocations",
                DENY,
                d -> d.sink.putArray("epochs").add("3").add("5"));
        add("binding", "no evidence", DENY, d -> d.sink.putNull("evidence"));
        add("binding", "other evidence", DENY, d -> d.claims.Set(2, 6));
        add(
                "binding",
                "evidence of another act",
                DENY,
                d -> d.sink.withObject("/evidence").put("act", "00".repeat(32)));
        add(
                "binding",
                "evidence from other epochs",
                DENY,
                d -> d.sink.withObject("/evidence").putArray("epochs").add("3").add("3"));
        add("binding", "another class", DENY, d -> d.scope.Set(0, "SHELL_EXEC"));
        add("binding", "another destination", DENY, d -> d.scope.Set(3, "https://example.org/a"));
        add("binding", "another jurisdiction", DENY, d -> d.scope.Set(4, list("US")));
        add("binding", "smaller than its bound", ACCEPT, d -> d.scope.Set(2, 43));
        add("binding", "too large", DENY, d -> d.scope.Set(2, 41));
        add("binding", "too precise", DENY, d -> d.scope.Set(5, 6));
        add("binding", "unmeasured under a limit", DENY, d -> d.descriptor.Set(7, map(0, new byte[32])));
        add("binding", "unmeasured under none", ACCEPT, d -> {
            d.descriptor.Set(7, map(0, new byte[32]));
            d.scope.Set(5, Integer.MAX_VALUE);
        });
        add("binding", "content rules that are not applied", DENY, d -> d.scope.Set(6, new byte[32]));
        add(
                "binding",
                "appraisals",
                DENY,
                d -> d.intent.Set(
                        14,
                        list(
                                list(new byte[32], "stale"),
                                list(new byte[32], "i", "k", 1, 2, list(list("a", "b", "c", "d"))))));
        add("binding", "an agent who is not the last link", INVALID, d -> d.intent.Set(4, "lead"));
    }

    private static void receipts() {
        receipt("a release", ACCEPT, _ -> {});
        receipt("a stream's release", ACCEPT, r -> r.ending = list(23, 0, 2, 40, 3, new byte[32]));
        receipt("a further line", ACCEPT, r -> r.text = editing(text -> text + "extension\n"));
        receipt("a witness's signature too", ACCEPT, r -> r.note = editing(note -> note + "— witness AAAAAAAA\n"));
        receipt("version 2", UNSUPPORTED, r -> r.whole = whole -> whole.Set(1, 2));
        receipt("an untrusted key", INVALID, r -> r.signer = ReceiptDraft.OTHER);
        receipt("a size that was not signed", INVALID, r -> r.note = editing(note -> note.replace("\n3\n", "\n4\n")));
        receipt("a size with a leading zero", INVALID, r -> r.text = editing(text -> text.replace("\n3\n", "\n03\n")));
        receipt("another origin", INVALID, r -> r.text = editing(text -> "x" + text));
        receipt("carriage returns", INVALID, r -> r.text = editing(text -> text + "a\r\n"));
        receipt("Base64 without padding", INVALID, r -> r.text = editing(text -> text.replace("=", "")));
        receipt("a denial", INVALID, r -> r.ending = list(5, 0, 2, "EF-012", "rule", "why"));
        receipt("the release of another act", INVALID, r -> r.ending = list(3, 1, 2));
        receipt(
                "a descriptor of version 2",
                INVALID,
                r -> r.validated.Set(6, new Draft().descriptor.Set(0, 2).EncodeToBytes()));
        receipt(
                "a record that is not in the log",
                INVALID,
                r -> r.whole = whole -> whole.get(3).get(1).Set(1, list(3, 0, 9).EncodeToBytes()));
        receipt(
                "leaves out of order",
                INVALID,
                r -> r.whole = whole ->
                        whole.Set(3, list(whole.get(3).get(1), whole.get(3).get(0))));
        receipt("one leaf", INVALID, r -> r.whole = whole -> whole.get(3).RemoveAt(1));
        receipt("a stream that was cut short", ACCEPT, r -> r.cutShort());
        receipt("a cut with no progress", INVALID, r -> r.cutShort().withMiddle = false);
        receipt(
                "a cut with another act's progress",
                INVALID,
                r -> r.cutShort().middle.Set(1, 7));
        receipt("the cut of another act", INVALID, r -> r.cutShort().ending.Set(1, 7));
        receipt("a cut after a consumption", INVALID, r -> r.cutShort().middle = list(2, 0, 1));
        receipt("progress and a release", INVALID, r -> r.cutShort().ending = list(3, 0, 2));
    }
}
