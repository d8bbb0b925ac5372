package dev.holdgate.assurance.fuzz;

import static dev.holdgate.assurance.fuzz.Format.require;
import static dev.holdgate.assurance.fuzz.Format.texts;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Refusal;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Detector;
import dev.holdgate.format.pattern.Detectors;
import dev.holdgate.format.pattern.Finder;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Screening;
import dev.holdgate.mcp.internal.rpc.Envelope;
import dev.holdgate.mcp.internal.rpc.ScreenedMessage;
import dev.holdgate.spi.ResultScreen;
import java.util.ArrayList;
import java.util.List;

/** What the built-in detectors read, in each form that it comes in. */
enum ScreenedTexts implements Format {
    PLAIN,
    JSON,
    MCP_MESSAGE;

    @Override
    public boolean read(byte[] input) throws Refusal {
        String text = new String(input, UTF_8);
        return switch (this) {
            case PLAIN -> {
                Patterns.screen(EveryDetector.RULES, text);
                yield true;
            }
            case JSON -> json(text);
            case MCP_MESSAGE -> message(text);
        };
    }

    private static boolean json(String text) throws Refusal {
        Screening screened;
        try {
            screened = EveryDetector.RULES.screenJson(text);
        } catch (Refusal _) {
            return false;
        }
        Json.requireValid(screened.orElseRefuse());
        require(!screened.matches().isEmpty() || screened.text().equals(text));
        return true;
    }

    /** The client must be able to route what it is shown as the gateway routed the original. */
    private static boolean message(String text) {
        Envelope envelope = Envelope.of(text);
        if (envelope.fault() != null) {
            return false;
        }
        try {
            require(Envelope.of(ScreenedMessage.of(text, new EveryDetector())).equals(envelope));
            return true;
        } catch (Refusal _) {
            return false;
        }
    }

    @Override
    public List<byte[]> seeds() {
        // Joined here, so that no scanner takes this file for a leak.
        String token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6";
        return switch (this) {
            case PLAIN ->
                texts(
                        "Card 4111 1111 1111 1111, SSN: 219-09-9999, IBAN DE89 3704 0044 0532 0130 00.",
                        "Call +44 20 7946 0958 or tel. (202) 555-0143 ext. 2, or mail ann.lee@mail.example.org",
                        "From 203.0.113.7:80 and [2001:db8::1]; ４１１１\u200b1111&#49;111%31111 a\\u0040b.org\n> x",
                        "password = \"hX7$kq2Lp\"\nAuthorization: Bearer " + token + " db://ann:s3cr3tPw@db/x",
                        "-----BEGIN PRIVATE" + " KEY-----\n" + "MIIEvQIBADAN".repeat(6)
                                + "\n-----END PRIVATE KEY-----");
            case JSON ->
                texts(
                        "{\"ann@mail.org\":4111111111111111,\"bo@mail.org\":[\"4111 1111\",\"1111 1111\",null],\"[REDACTED]\":1}",
                        "{\"name\":\"password\",\"value\":\"hX7$\\u006bq2Lp\\n\",\"a\":{\"ssn\":\"219-09-9999\\ud83d\"}}");
            case MCP_MESSAGE -> texts("""
                    {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"ann@mail.org"},\
                    {"resource":{"blob":"YW5uQG1haWwub3Jn"}},-1,"a",[true]],"size":2,"structuredContent":{"n":4111111111111111}}}""", """
                    {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"t","message":"ann@mail.org"}}""");
        };
    }

    private static final class EveryDetector implements ResultScreen {
        static final ContentRules RULES = compile();

        private static ContentRules compile() {
            try {
                List<Finder> finders = new ArrayList<>();
                PatternCompiler compiler = new PatternCompiler();
                for (Detector detector : Detectors.all().values()) {
                    finders.add(compiler.detector(detector));
                }
                require(!finders.isEmpty());
                return Patterns.redacting(finders);
            } catch (BadPatternException e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public String text(String text) throws Refusal {
            return RULES.screen(text).orElseRefuse();
        }

        @Override
        public String json(String json) throws Refusal {
            return RULES.screenJson(json).orElseRefuse();
        }

        @Override
        public ContentRules rules() {
            return RULES;
        }

        @Override
        public Refusal unreadable(String what) {
            return ResultScreen.cannotScreen(what, Place.TOOL_RESULTS);
        }
    }
}
