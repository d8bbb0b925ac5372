package dev.holdgate.ped.internal.policy;

import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.PolicyException.Problem;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import dev.holdgate.ped.internal.policy.proof.DeadRules;
import dev.holdgate.ped.internal.policy.rule.Grant;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.rule.RuleSet;
import dev.holdgate.ped.internal.policy.rule.Vocabulary;
import dev.holdgate.ped.internal.policy.source.NamedFiles;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import dev.holdgate.ped.internal.policy.term.IntentLimits;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.Document;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import dev.holdgate.spi.ped.Declaration;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A valid policy, ready to decide acts. It is immutable, and any thread may call. */
public final class Policy {
    private static final String VERSION = "1";
    private static final List<String> KEYS = List.of("version", "destinations", "verifier", "rules");

    private final Map<String, Declaration> destinations;
    private final @Nullable TrustedVerifier verifier;
    private final Vocabulary vocabulary;
    private final RuleSet rules;
    private final List<WrittenRule> written;
    private final Digest digest;
    private final Digest document;
    private final PolicyText text;
    private final List<Problem> notes;

    private Policy(
            Map<String, Declaration> destinations,
            @Nullable TrustedVerifier verifier,
            List<WrittenRule> written,
            Digest digest,
            Digest document,
            PolicyText text,
            List<Problem> notes,
            Extensions extensions) {
        this.notes = notes;
        this.vocabulary = extensions.vocabulary();
        this.verifier = verifier;
        this.destinations = destinations;
        this.rules = new RuleSet(written.stream().map(WrittenRule::rule).toList(), Set.copyOf(extensions.termKeys()));
        this.written = written;
        this.digest = digest;
        this.document = document;
        this.text = text;
    }

    /**
     * Reads and checks a policy file. It creates nothing, and opens no destination.
     *
     * @throws dev.holdgate.ped.PolicyException with every problem found, also if the file cannot be read
     */
    public static Policy load(Path file) {
        return load(file, _ -> {});
    }

    /** Does the same, and tells the listener of each file just before it is read. */
    public static Policy load(Path file, Consumer<Path> beforeReading) {
        beforeReading.accept(file);
        return parse(file, Document.textOf(file), NamedFiles.beside(file, beforeReading));
    }

    /** Loads a stored policy as if it were in this file, which is not read. */
    public static Policy load(Path file, PolicyText stored) {
        return parse(file, stored.text(), NamedFiles.within(stored, file));
    }

    private static Policy parse(Path file, String text, NamedFiles files) {
        return Document.read(file, text, root -> read(root, file, text, files));
    }

    private static Policy read(Item root, Path file, String text, NamedFiles files) throws InvalidException {
        Extensions extensions = extensions(root);
        Mapping policy = root.mapping(KEYS);
        policy.required("version", "start the policy with 'version: " + VERSION + "'", Policy::version);
        DestinationReader destinations = new DestinationReader(file, extensions.vocabulary());
        policy.optional("destinations", destinations::readAll);
        ContentReader content = new ContentReader(file, files);
        List<Rule> rules = policy.optional("rules", new RuleReader(destinations.names(), extensions, content)::readAll)
                .orElse(List.of());
        TrustedVerifier verifier = policy.optional("verifier", item -> VerifierReader.read(item, files))
                .orElse(null);
        root.requireValid();
        List<Item> items = policy.optional("rules", Item::items).orElse(List.of());
        List<WrittenRule> written = IntStream.range(0, rules.size())
                .mapToObj(i -> new WrittenRule(
                        rules.get(i), file, items.get(i).line(), items.get(i).column()))
                .toList();
        DeadRules dead = new DeadRules(destinations.declared(), extensions.vocabulary());
        for (int i = 0; i < rules.size(); i++) {
            for (String slip : dead.slipsOf(rules.get(i))) {
                items.get(i).report("rule " + Words.quote(rules.get(i).name()) + " " + slip);
            }
        }
        return new Policy(
                destinations.declared(),
                verifier,
                written,
                digest(root, destinations.declared(), verifier, content.borrowed()),
                document(root),
                files.with(text),
                content.notes(),
                extensions);
    }

    @SuppressWarnings("UnusedException") // A problem has only a message.
    private static Extensions extensions(Item root) throws InvalidException {
        try {
            return Extensions.find();
        } catch (ServiceConfigurationError e) {
            throw root.invalid("an extension on the class path cannot be used: " + e.getMessage());
        }
    }

    private static String version(Item item) throws InvalidException {
        if (!item.text().equals(VERSION)) {
            throw item.invalid(
                    "unknown version " + Words.quote(item.text()) + "; this release reads version " + VERSION);
        }
        return VERSION;
    }

    private static Digest document(Item root) {
        CborWriter out = new CborWriter();
        root.write(out);
        return new Sha256().of(out.buffer(), out.size());
    }

    /** Hashes the whole document rather than what was read from it, so that no key can be left out. */
    private static Digest digest(
            Item root,
            Map<String, Declaration> destinations,
            @Nullable TrustedVerifier verifier,
            List<Digest> borrowed) {
        CborWriter out = new CborWriter().array(1 + destinations.size());
        root.write(out);
        for (Declaration declaration : destinations.values()) {
            out.text(declaration.path() == null ? "" : declaration.path().toString());
        }
        if (verifier != null) {
            verifier.authorities().forEach(out::text);
        }
        borrowed.forEach(each -> each.write(out));
        return new Sha256().of(out.buffer(), out.size());
    }

    /** Returns the destinations by name, in the order of the file. */
    public Map<String, Declaration> destinations() {
        return destinations;
    }

    /** Returns whose attestation results it believes, if anyone's. */
    public @Nullable TrustedVerifier verifier() {
        return verifier;
    }

    /** Returns the rules in the order of the file. */
    public List<WrittenRule> rules() {
        return written;
    }

    public Vocabulary vocabulary() {
        return vocabulary;
    }

    public int ruleCount() {
        return rules.size();
    }

    /** Returns what does not apply of the gitleaks files that it names. */
    public List<Problem> notes() {
        return notes;
    }

    /**
     * Returns a hash that changes with any key, value, resolved path, certificate authority, detector's version or gitleaks rule, but
     * not with comments, layout or the verifier's keys.
     */
    public Digest digest() {
        return digest;
    }

    /** Returns a hash of the keys and values in its file, which depends on nothing else. */
    public Digest document() {
        return document;
    }

    /** Returns whether another was loaded from the same text and files, apart from the policy's comments and layout. */
    public boolean hasTextOf(Policy other) {
        return document.equals(other.document) && text.files().equals(other.text.files());
    }

    /** Returns the text that it was loaded from, with the files that it names. */
    public PolicyText text() {
        return text;
    }

    /** Returns the terms on which the act is allowed. It records nothing and grants no authority. */
    public Grant decide(Descriptor act) throws Refusal {
        return decide(act, null);
    }

    /** Decides an act, which is a reduction of the parent if there is one. */
    public Grant decide(Descriptor act, @Nullable Descriptor parent) throws Refusal {
        IntentLimits.require(act, verifier);
        return rules.decide(act, parent);
    }

    /** Answers {@link dev.holdgate.spi.ped.PolicyDomain#reduction}. */
    public @Nullable Reduction reduction(Descriptor tensor, boolean asked) {
        return rules.reduction(tensor, asked);
    }

    /** Judges a tensor that is yet to be made. */
    public RuleSet.Forecast forecast(Descriptor tensor) throws Refusal {
        return rules.forecast(tensor);
    }

    /** Answers {@link dev.holdgate.spi.Gate#termValue}. */
    public @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return rules.termValue(key, call);
    }
}
