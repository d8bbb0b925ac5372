package dev.holdgate.assurance.fuzz;

import static dev.holdgate.assurance.fuzz.Format.require;
import static dev.holdgate.assurance.fuzz.Format.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.gitleaks.BadGitleaksFileException;
import dev.holdgate.ped.internal.policy.gitleaks.GitleaksFile;
import dev.holdgate.ped.internal.policy.live.WaitingEdit;
import dev.holdgate.ped.internal.policy.source.NamedFiles;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import dev.holdgate.ped.internal.policy.watch.PolicyFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The texts that a policy is loaded from, besides its own file. */
enum PolicySources implements Format {
    /** A gitleaks file, then a form feed and a text to screen. */
    GITLEAKS,
    STORED_TEXT,
    WAITING_EDIT;

    private static final Path FILE = Path.of("policy.yaml").toAbsolutePath();
    private static final String EDITED = "version: 1\n";
    private static final String BASE = """
            [[rules]]
            id = "base"
            regex = 'tok_([a-z]{4})'
            """;

    @Override
    public boolean read(byte[] input) throws Exception {
        return switch (this) {
            case GITLEAKS -> gitleaks(new String(input, UTF_8).split("\f", 2));
            case STORED_TEXT -> storedText(input);
            case WAITING_EDIT -> waitingEdit(input);
        };
    }

    private static boolean gitleaks(String[] parts) throws Exception {
        PolicyText files = new PolicyText("", new TreeMap<>(Map.of("own.toml", parts[0], "base.toml", BASE)));
        PatternCompiler compiler = Patterns.compiler();
        ContentRules rules;
        try {
            GitleaksFile file = GitleaksFile.read(Path.of("own.toml"), NamedFiles.within(files, FILE));
            rules = Patterns.redacting(List.of(compiler.gitleaks(file.rules())));
        } catch (BadGitleaksFileException | BadPatternException _) {
            return false;
        }
        try {
            Patterns.screen(rules, parts[parts.length - 1]);
        } catch (Refusal refusal) {
            // A rule may be too costly for a text, but its validator may not fail.
            require(refusal.denied().reason().startsWith("too many possible matches"));
        }
        // A remote PED sends them to its sinks.
        ContentRules sent =
                compiler.read(new CborReader(rules.write(new CborWriter()).toBytes()));
        require(requireNonNull(sent.digest()).equals(rules.digest()));
        return true;
    }

    private static boolean storedText(byte[] input) throws MalformedCborException {
        PolicyText text;
        try {
            text = PolicyText.decode(input);
        } catch (MalformedCborException _) {
            return false;
        }
        require(PolicyText.decode(text.encode()).equals(text));
        return true;
    }

    /** The policy that it resumes must load the same from its own stored text. */
    private static boolean waitingEdit(byte[] input) throws Exception {
        Files.write(FILE.resolveSibling("policy-edit"), input);
        Policy resumed;
        try (PolicyFile file = new PolicyFile(Files.writeString(FILE, EDITED))) {
            resumed = new WaitingEdit(FILE.resolveSibling("")).resume(file, file.read());
        } catch (StateException | PolicyException _) {
            return false;
        }
        require(Policy.load(FILE, PolicyText.decode(resumed.text().encode()))
                .digest()
                .equals(resumed.digest()));
        return true;
    }

    @Override
    public List<byte[]> seeds() {
        PolicyText stored = new PolicyText("""
                version: 1
                destinations:
                  app: {type: caller}
                rules:
                  - name: chat
                    effect: allow
                    class: DATA_EXPORT
                    to: app
                    content:
                      - {name: ours, gitleaks: base.toml, action: deny}
                """, new TreeMap<>(Map.of("base.toml", BASE)));
        byte[] edited = EDITED.getBytes(UTF_8);
        return switch (this) {
            case GITLEAKS -> texts("""
                    [[rules]]
                    id = "key"
                    regex = '(?i)[\\w.-]{0,5}?(?:key|pin)\\s*[=:]\\s*"?(?P<v>[[:alnum:]]{6,12})(?:"|\\s|$)'
                    secretGroup = 1
                    entropy = 1.5
                    keywords = ["key", "pin"]
                    [[rules.allowlists]]
                    condition = "AND"
                    regexTarget = "line"
                    regexes = ['^#', '\\bfake\\z']
                    stopwords = ["example"]
                    \fapi_key = "a1b2c3d4"
                    # pin: example1 é""", """
                    [extend]
                    path = "base.toml"
                    disabledRules = ["none"]
                    [[rules]]
                    id = "base"
                    keywords = "tok"
                    [[rules]]
                    id = "file"
                    path = 'x'
                    skipReport = true
                    required = [{id = "base"}]
                    [[allowlists]]
                    targetRules = ["base"]
                    regexTarget = "match"
                    regexes = ["a{4}"]
                    paths = ["p"]
                    \ftok_abcd tok_aaaa""");
            case STORED_TEXT -> List.of(stored.encode());
            case WAITING_EDIT ->
                List.of(new Sha256()
                        .of(edited, edited.length)
                        .write(new CborWriter().array(3).integer(1))
                        .bytes(stored.encode())
                        .toBytes());
        };
    }
}
