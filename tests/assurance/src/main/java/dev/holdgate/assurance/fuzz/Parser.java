package dev.holdgate.assurance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.cli.receipt.ProvenRelease;
import dev.holdgate.cli.tensorfile.TensorFile;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.fleet.internal.remote.PedCodec;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.age.AgeRecipient;
import dev.holdgate.format.authority.Claims;
import dev.holdgate.format.authority.SignedAuthority;
import dev.holdgate.format.authority.Trust;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Finder;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.http.spi.CanonicalRequest;
import dev.holdgate.mcp.internal.rpc.Envelope;
import dev.holdgate.mcp.internal.rpc.Lines;
import dev.holdgate.mcp.internal.rpc.Mirrors;
import dev.holdgate.openai.ModelServerAnswers;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.merkle.VerificationException;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.spi.Call;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Each parser either refuses its input in the one way that it declares, or reads what it would write. */
enum Parser {
    DESCRIPTOR,
    AUTHORITY,
    PED_MESSAGE,
    LOG_RECORD,
    RECEIPT,
    JSON,
    PATTERN,
    TENSOR_FILE,
    POLICY,
    MCP,
    MODEL_SERVER,
    URL_AND_KEY;

    void feed(byte[] input) throws Exception {
        String text = new String(input, UTF_8);
        try {
            switch (this) {
                case DESCRIPTOR -> require(Arrays.equals(DescriptorCodec.encode(DescriptorCodec.decode(input)), input));
                case AUTHORITY -> authority(input);
                case PED_MESSAGE -> pedMessage(input);
                case LOG_RECORD -> record(input);
                case RECEIPT -> ProvenRelease.of(Receipt.verify(input, List.of(Seeds.SIGNER.verifier())));
                case JSON -> require(Json.parse(Json.parse(text).text()).equals(Json.parse(text)));
                case PATTERN -> pattern(text);
                case TENSOR_FILE -> TensorFile.open(Scratch.holding(input)).close();
                case POLICY -> Policy.load(Scratch.holding(input));
                case MCP -> mcp(input);
                case MODEL_SERVER -> ModelServerAnswers.read(input);
                case URL_AND_KEY -> urlAndKey(text);
            }
        } catch (MalformedCborException
                | VerificationException
                | Refusal
                | BadPatternException
                | PolicyException
                | StateException
                | IOException _) {
            // It was refused.
        }
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new AssertionError("what was read is not what would be written");
        }
    }

    /** The input is tried as a presentation, and then as claims that the PED has signed. */
    private static void authority(byte[] input) throws Refusal {
        Trust trust = new SignedAuthority(Seeds.KEY.publicKey());
        try {
            trust.open(input, Seeds.PLAIN);
        } catch (Refusal _) {
            Claims claims =
                    trust.open(SignedAuthority.present(SignedAuthority.sign(input, Seeds.KEY), Seeds.KEY), Seeds.PLAIN);
            require(Arrays.equals(
                    SignedAuthority.issue(claims, Seeds.KEY.publicKey(), Seeds.KEY),
                    SignedAuthority.sign(input, Seeds.KEY)));
        }
    }

    /** Either end hangs up on a value that is out of range, as on one that is malformed. */
    private static void pedMessage(byte[] input) throws MalformedCborException, Refusal {
        CborReader in = new CborReader(input);
        try {
            switch (in.smallInteger()) {
                case 0 -> PedCodec.act(in);
                case 1 -> PedCodec.destinations(in);
                case 2 -> PedCodec.termValue(in);
                case 3 -> PedCodec.reduction(in);
                default -> PedCodec.denial(in);
            }
        } catch (IllegalArgumentException _) {
            // It was refused.
        }
    }

    /** A payee's name is folded as it is read, so it is the second writing that must agree with the first. */
    private static void record(byte[] input) throws MalformedCborException {
        byte[] written = EntryCodec.encode(EntryCodec.decode(input));
        require(Arrays.equals(EntryCodec.encode(EntryCodec.decode(written)), written));
    }

    /** The first line is a pattern, and the rest is text that must be screened alike whole and in pieces. */
    private static void pattern(String input) throws BadPatternException, Refusal {
        String[] parts = input.split("\n", 2);
        ContentRules rules = ContentRules.of(
                List.of(new ContentRule("r", "p", Patterns.compile(parts[0]), ContentRule.Action.REDACT)));
        String text = parts[parts.length - 1];
        require(screened(rules, List.of(text))
                .equals(screened(
                        rules, text.chars().mapToObj(Character::toString).toList())));
    }

    private static String screened(ContentRules rules, List<String> pieces) throws Refusal {
        Screen screen = new Screen(rules);
        StringBuilder released = new StringBuilder();
        for (String piece : pieces) {
            screen.read(piece);
            released.append(screen.take());
        }
        screen.end();
        return released.append(screen.take()).toString();
    }

    /** What the gateway routes by must be what the server is sent. */
    private static void mcp(byte[] input) throws IOException, Refusal {
        Lines lines = new Lines(new ByteArrayInputStream(input));
        for (String line = lines.next(); line != null; line = lines.next()) {
            Envelope envelope = Envelope.of(line);
            if (envelope.fault() == null) {
                Json message = Json.parse(line);
                require(Envelope.of(message.text()).equals(envelope));
                require(Mirrors.of(message).values().stream().allMatch(value -> value.matches("[ -~]+")));
            }
        }
    }

    private static void urlAndKey(String text) throws Exception {
        HttpRequest request;
        try {
            if (!text.startsWith("http")) {
                require(
                        text.contains("+")
                                ? Verifier.parse(Verifier.parse(text).toString())
                                        .equals(Verifier.parse(text))
                                : new AgeRecipient(text).text().equalsIgnoreCase(text));
                return;
            }
            request = HttpRequest.newBuilder(URI.create(text)).build();
        } catch (IllegalArgumentException _) {
            return;
        }
        CanonicalRequest message = CanonicalRequest.of(request);
        Call outline = Call.of(ConsequenceClass.DATA_EXPORT, "http");
        require(CanonicalRequest.of(HttpRequest.newBuilder(message.url()).build())
                .measure(outline, Map.of())
                .equals(message.measure(outline, Map.of())));
    }

    /** A compiler's first character class costs it far more than a whole input does, so it serves for many. */
    private static final class Patterns {
        private static final AtomicInteger USES = new AtomicInteger();
        private static final AtomicReference<PatternCompiler> COMPILER = new AtomicReference<>();

        static Finder compile(String pattern) throws BadPatternException {
            if (USES.getAndIncrement() % 1000 == 0) {
                COMPILER.set(new PatternCompiler());
            }
            return requireNonNull(COMPILER.get()).compile(pattern);
        }
    }

    /** One file, for the parsers that read files. */
    private static final class Scratch {
        static Path holding(byte[] input) throws IOException {
            return Files.write(Path.of("input"), input);
        }
    }
}
