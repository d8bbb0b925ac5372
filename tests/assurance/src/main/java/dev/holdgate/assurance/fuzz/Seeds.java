package dev.holdgate.assurance.fuzz;

import static dev.holdgate.assurance.fuzz.Format.texts;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Attestation;
import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.Delegation;
import dev.holdgate.Intent;
import dev.holdgate.data.Appraisal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.authority.SignedAuthority;
import dev.holdgate.format.authority.SigningKey;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.GitleaksRule;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.merkle.Merkle;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Revocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Valid inputs for the fuzzer to start from. */
final class Seeds {
    static final Signer SIGNER = Signer.fromSeed("holdgate/fuzz", new byte[Digest.BYTES]);

    static final SigningKey KEY = new SigningKey(new byte[SigningKey.BYTES]);

    private static final Digest DIGEST = new Digest(1, 2, 3, 4);
    private static final ActId ID = new ActId(new UUID(1, 2), 3);
    private static final Descriptor ACT = new Descriptor(
            ID,
            Intent.to("partner")
                    .purpose("search")
                    .tenant("acme")
                    .residency(List.of("DE", "EU"))
                    .delegation(Delegation.of("task", "lead").onlyTo("partner").delegate("helper"))
                    .attestation(
                            Attestation.of(new Appraisal.Rejected(DIGEST.toString(), "stale")),
                            Attestation.of(new Appraisal.Approved(
                                    DIGEST.toString(),
                                    "i",
                                    "k",
                                    1,
                                    2,
                                    List.of(new Appraisal.Gpu("a", "b", "c", "d")),
                                    0))),
            new Endpoint("directory", "/out", "EU"),
            new Subject(
                    ConsequenceClass.ACCELERATOR_EGRESS,
                    Custody.HOST,
                    8,
                    new Measurement(DIGEST, 7),
                    Map.of("dtype", new Value.Text("F32"), "shape", new Value.Wholes(List.of(2L)))));
    static final Descriptor PLAIN = new Descriptor(ID, Intent.to("partner"), ACT.endpoint(), ACT.subject());
    private static final Entry.Validated VALIDATED =
            new Entry.Validated(1, new Epochs(1, 2), Durability.DISK, List.of("rule"), DescriptorCodec.encode(ACT));

    private Seeds() {}

    static List<byte[]> of(Parser parser, Path root) throws Exception {
        return switch (parser) {
            case DESCRIPTOR -> List.of(DescriptorCodec.encode(ACT));
            case AUTHORITY -> authority();
            case PED_MESSAGE ->
                Stream.of(
                                new CborWriter()
                                        .integer(0)
                                        .bytes(DescriptorCodec.encode(ACT))
                                        .text("{\"a\":1}"),
                                new CborWriter()
                                        .integer(1)
                                        .array(1)
                                        .text("d")
                                        .text("directory")
                                        .text("/out")
                                        .text("EU")
                                        .undefined()
                                        .undefined(),
                                new CborWriter()
                                        .integer(2)
                                        .array(1)
                                        .text("a.b")
                                        .texts(List.of("buckets", "1 2.5"))
                                        .integer(0)
                                        .texts(List.of("id")),
                                new CborWriter()
                                        .integer(3)
                                        .array(1)
                                        .text("top_k")
                                        .text("5"),
                                new CborWriter()
                                        .integer(4)
                                        .text("FAIL_CLOSED")
                                        .text("a")
                                        .text("b")
                                        .text("c")
                                        .text("d")
                                        .integer(1),
                                contentRules(new CborWriter().integer(5)))
                        .map(CborWriter::toBytes)
                        .toList();
            case LOG_RECORD ->
                Stream.of(
                                VALIDATED,
                                new Entry.StillOpen(1, VALIDATED, 2L),
                                new Entry.Balance("r", "t", 1, new long[3], 2, 3),
                                new Entry.Marked(ID, DIGEST, 1),
                                new Entry.Screened(1, new Matches(new TreeMap<>(Map.of("card", 2L)), "why")),
                                new Entry.PolicyPiece(1, 0, 2, new byte[2]),
                                new Entry.Restored(2, 1, 3L),
                                new Entry.Time(1, 2, "boot", 3, 4),
                                new Entry.StillValidated(1, 2, 3, new Epochs(1, 2), Durability.DISK, List.of("rule")),
                                new Entry.StillReferred(1, new Entry.Referred(2, List.of("rule"), new byte[1])),
                                new Entry.StillRevoked(revoked().revocation(), revoked()),
                                revoked(),
                                new Entry.Denied(1, 2, Code.FAIL_CLOSED, "r", "why"))
                        .map(EntryCodec::encode)
                        .toList();
            case RECEIPT -> List.of(receipt());
            case JSON ->
                texts("{\"a\":[1,-0.5,1e30,9007199254740993,true,null],\"\\u00e9\\ud83d\\ude00\":{\"b\":\"\\n\"}}");
            case PATTERN ->
                texts(
                        "\\d{3}-\\d{2}-\\d{4}\nit is 123-45-6789.",
                        "(?im)^Bearer\\s+[\\w.-]+|\\b(?:a|[^\\p{L}x-z]){2,}$\nBearer é😀 a");
            case TENSOR_FILE ->
                List.of(
                        Files.readAllBytes(root.resolve("examples/quickstart/sample.safetensors")),
                        "\u0093NUMPY\1\0\71\0{'descr': '>f4', 'fortran_order': True, 'shape': (1, 2)}\n12345678"
                                .getBytes(StandardCharsets.ISO_8859_1),
                        // Its shard is the first of these.
                        "{\"metadata\":{\"n\":NaN},\"weight_map\":{\"exact\":\"corpus/seed-0\"}}".getBytes(UTF_8));
            case POLICY -> policies(root.resolve("docs"));
            case MCP ->
                texts(
                        "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"é\",\"_meta\":{\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\"}}}\r\n{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"result\":{}}");
            case MODEL_SERVER -> modelServer();
            case URL_AND_KEY ->
                texts(
                        "https://Bank.example:443/a/../%7Eb//c%2f?q=%c3%a9&r#f",
                        SIGNER.verifier().toString(),
                        "age1" + "q".repeat(58),
                        "jdbc:postgresql://ann@[::1]:05432/db;a=b",
                        "Public.\"A b\"",
                        "de89 3704-0044 0532 0130 00");
            case POLICY_SOURCE, SCREEN, MESSAGE, ARCHIVE, SMALL_FILE -> of(parser.formats());
        };
    }

    /** Each gets the byte that picks its format. One that is refused would leave that parser all but unfuzzed. */
    private static List<byte[]> of(List<Format> formats) throws Exception {
        List<byte[]> inputs = new ArrayList<>();
        for (int place = 0; place < formats.size(); place++) {
            Format format = formats.get(place);
            for (byte[] seed : format.seeds()) {
                if (!format.read(seed)) {
                    throw new IllegalStateException("a seed of " + format + " is refused");
                }
                inputs.add(ByteBuffer.allocate(1 + seed.length)
                        .put((byte) place)
                        .put(seed)
                        .array());
            }
        }
        return inputs;
    }

    private static CborWriter contentRules(CborWriter out) throws BadPatternException {
        PatternCompiler compiler = Patterns.compiler();
        GitleaksRule.Allowlist list =
                new GitleaksRule.Allowlist(GitleaksRule.Target.LINE, List.of("^#"), List.of("x"), true);
        GitleaksRule rule = new GitleaksRule("id", "k=(.)", 1, 0.5, List.of("k"), List.of(list));
        return Patterns.redacting(List.of(compiler.compile("a+b"), compiler.gitleaks(List.of(rule))))
                .with(new LogprobLimit(5, 7))
                .write(out);
    }

    private static List<byte[]> modelServer() {
        String events = """
                data: {"choices":[{"index":0,"delta":{"content":"é","reasoning":"r","tool_calls":[{"index":0,"function":{"name":"f","arguments":"{}"}}]},\
                "logprobs":{"content":[{"token":"é","bytes":[195,169],"logprob":-1,"top_logprobs":[{"token":"a","logprob":-2}]}]}}]}

                : comment\r
                data: {"choices":[{"finish_reason":"length"}],\r
                data: "usage":{"prompt_tokens":1,"completion_tokens":2}}

                data: [DONE]

                """;
        String stream = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n";
        return texts(
                "0" + stream + "\r\n" + events,
                "3" + stream + "Transfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(events.getBytes(UTF_8).length)
                        + "\r\n" + events + "\r\n0\r\n\r\n",
                """
                1HTTP/1.0 200 OK\r\n\r
                {"choices":[{"text":"a","logprobs":{"tokens":["a"],"token_logprobs":[-1],"top_logprobs":[{"b":-2}]},"finish_reason":"stop"}]}""",
                """
                2HTTP/1.1 200 OK\r\n\r
                {"usage":{"prompt_tokens":2},"data":[{"index":1,"embedding":[1,2.5]},{"index":0,"embedding":[0,-1e-3]}]}""");
    }

    private static List<byte[]> authority() {
        CborWriter claims = DIGEST.write(new CborWriter().array(12).integer(1))
                .integer(1)
                .integer(2)
                .integer(3)
                .integer(4)
                .integer(5);
        claims.array(7)
                .text("PAYMENT")
                .texts(List.of("why"))
                .integer(8)
                .text("/out")
                .texts(List.of())
                .integer(7)
                .undefined();
        byte[] payload = claims.integer(6)
                .uuid(ID.run())
                .uuid(ID.run())
                .bytes(KEY.publicKey())
                .toBytes();
        return List.of(payload, SignedAuthority.present(SignedAuthority.sign(payload, KEY), KEY));
    }

    private static Entry.Revoked revoked() {
        return new Entry.Revoked(1, 2, new Revocation(Revocation.Scope.PAYEE, "ann"), new Attribution("bo", "why"));
    }

    private static byte[] receipt() {
        byte[] first = EntryCodec.encode(VALIDATED);
        byte[] second = EntryCodec.encode(new Entry.Released(0, 1));
        Digest left = Merkle.leafHash(first);
        Digest right = Merkle.leafHash(second);
        return Receipt.encode(
                Checkpoint.sign(SIGNER, 2, Merkle.nodeHash(left, right)),
                List.of(new Receipt.Leaf(0, first, List.of(right)), new Receipt.Leaf(1, second, List.of(left))));
    }

    private static List<byte[]> policies(Path docs) throws IOException {
        List<byte[]> policies = new ArrayList<>();
        try (Stream<Path> pages = Files.list(docs)) {
            for (Path page :
                    pages.filter(file -> file.toString().endsWith(".md")).toList()) {
                Pattern.compile("(?s)```yaml\n(version.*?)```")
                        .matcher(Files.readString(page))
                        .results()
                        .forEach(block -> policies.add(block.group(1).getBytes(UTF_8)));
            }
        }
        return policies;
    }
}
