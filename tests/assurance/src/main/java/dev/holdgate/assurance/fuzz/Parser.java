package dev.holdgate.assurance.fuzz;

import static dev.holdgate.assurance.fuzz.Format.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Refusal;
import dev.holdgate.cli.receipt.ProvenRelease;
import dev.holdgate.cli.tensorfile.TensorFile;
import dev.holdgate.data.Canonical;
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
import dev.holdgate.http.spi.CanonicalRequest;
import dev.holdgate.mcp.internal.rpc.Envelope;
import dev.holdgate.mcp.internal.rpc.Lines;
import dev.holdgate.mcp.internal.rpc.Mirrors;
import dev.holdgate.openai.ClientRequests;
import dev.holdgate.openai.ModelServerAnswers;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.FeedCursors;
import dev.holdgate.ped.internal.backup.Backups;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.control.ControlMessages;
import dev.holdgate.ped.internal.log.Archives;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.merkle.VerificationException;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.ped.internal.state.FinishedRestores;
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
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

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
    URL_AND_KEY,
    POLICY_SOURCE,
    SCREEN,
    MESSAGE,
    ARCHIVE,
    SMALL_FILE;

    /** Returns the small parsers that it stands for, if any. An input's first byte picks one. */
    List<Format> formats() {
        return switch (this) {
            case POLICY_SOURCE -> List.of(PolicySources.values());
            case SCREEN -> List.of(ScreenedTexts.values());
            case MESSAGE -> join(ClientRequests.values(), ControlMessages.values(), new Format[] {new SealedStates()});
            case ARCHIVE -> join(Archives.values(), Backups.values());
            case SMALL_FILE -> join(SmallFiles.values(), new Format[] {new FeedCursors(), new FinishedRestores()});
            default -> List.of();
        };
    }

    private static List<Format> join(Format[]... groups) {
        return Stream.of(groups).flatMap(Stream::of).toList();
    }

    /** Returns whether its input has regular expressions on purpose. */
    boolean hasPatterns() {
        return this == PATTERN || this == POLICY || this == POLICY_SOURCE || this == PED_MESSAGE;
    }

    void feed(byte[] input) throws Exception {
        List<Format> formats = formats();
        if (formats.isEmpty()) {
            read(input);
        } else if (input.length > 0) {
            var _ = formats.get(Byte.toUnsignedInt(input[0]) % formats.size())
                    .read(Arrays.copyOfRange(input, 1, input.length));
        }
    }

    private void read(byte[] input) throws Exception {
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
                default -> throw new AssertionError(this + " has no reader");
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
    private static void pedMessage(byte[] input) throws MalformedCborException, Refusal, BadPatternException {
        CborReader in = new CborReader(input);
        try {
            switch (in.smallInteger()) {
                case 0 -> PedCodec.act(in);
                case 1 -> PedCodec.destinations(in);
                case 2 -> PedCodec.termValue(in);
                case 3 -> PedCodec.reduction(in);
                case 5 -> Patterns.compiler().read(in);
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
        Patterns.screen(Patterns.redacting(List.of(Patterns.compiler().compile(parts[0]))), parts[parts.length - 1]);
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
        for (UnaryOperator<String> form : List.<UnaryOperator<String>>of(
                Canonical::url, Canonical::origin, Canonical::address, Canonical::account, Canonical::table)) {
            String canonical = form.apply(text);
            require(form.apply(canonical).equals(canonical));
        }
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

    /** One file, for the parsers that read files. */
    private static final class Scratch {
        static Path holding(byte[] input) throws IOException {
            return Files.write(Path.of("input"), input);
        }
    }
}
