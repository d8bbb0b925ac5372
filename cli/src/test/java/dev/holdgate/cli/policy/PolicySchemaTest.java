package dev.holdgate.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.PolicyException.Problem;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.PolicyFiles;
import dev.holdgate.ped.internal.policy.Tokens;
import dev.holdgate.testing.Age;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Keeps the schema in step with the loader. A new key goes in the loader, policy.schema.json and {@link #EXAMPLES}. */
class PolicySchemaTest extends PolicyFiles {
    private static final String STALE = "policy.schema.json and the loader must agree about %s";

    /** Valid policies that between them use every key. They are small, since each is loaded many times. */
    private static final List<String> EXAMPLES = List.of(
            "{version: 1, destinations: {d: {type: directory, path: out, jurisdiction: EU}}}",
            "{version: 1, destinations: {d: {type: stdout, age_recipient: " + Age.RECIPIENT + "}}}",
            rule("effect: deny, class: PAYMENT, to: d, purpose: p, tenant: t, agent: a, model: m, jurisdiction: EU"),
            rule("effect: deny, custody: host, dtype: F32, shape: [any, 384]"),
            rule("effect: deny, labels: {tier: free, region: eu}"),
            rule(
                    "effect: allow, class: DATA_EXPORT, to: d, logprobs: {top: 5, mantissa_bits: 7, otherwise: reduce, logit_bias: allow}"),
            rule("effect: allow, class: DATA_EXPORT, to: d, budget: {tokens: 9, window: 1d}"),
            rule("effect: deny, when: act.bytes > 0"),
            rule("effect: deny, server: s, tool: t, verb: v, address: a"),
            "{version: 1, destinations: {d: {type: http, address: 'https://bank.example'}}}",
            rule("effect: review, runtime: r, user: u, data_class: c"),
            "{version: 1, verifier: {issuer: i, keys: keys.json, max_age: 1h}}",
            tensors("attestation: {min_devices: 2, gpu_models: m, gpu_drivers: d, gpu_vbios: v}"),
            tensors("attestation: required, residency: EU"),
            tensors("provenance: {instruction_sources: user, retrieval_sources: none, memory_sources: m}"),
            tensors("delegation: {max_depth: 2, total: {acts: 9, window: 1d}, rate: {bytes: 1MB, window: 1m}}"),
            tensors("dtype: F32, precision: {mantissa_bits: 7, otherwise: deny}"),
            tensors(
                    "message: No., renamed_from: none, dtype: F32, precision: {cast: BF16, top_k: 5, first_n: 64, otherwise: reduce}"),
            tensors("budget: {bytes: 1MiB, acts: 10, per: tenant, window: 1h}, durability: disk"),
            rule(
                    "effect: allow, class: DATA_EXPORT, to: d, content: [{name: n, pattern: x, action: redact, mark: m, in: text}]"),
            rule("effect: allow, class: DATA_EXPORT, to: d, content: [{detect: us_ssn, action: deny}]"),
            rule("effect: allow, class: TOOL_INVOKE, content: [{name: n, gitleaks: leaks.toml, action: deny}]"),
            rule("effect: allow, class: PAYMENT, spending: [{currency: EUR, amount: 9, per: payee, window: 1d}]"),
            rule("effect: allow, class: TOOL_INVOKE, spending: {arg: amount, amount: 9, per: tenant, window: 1d}"),
            rule("effect: allow, class: PAYMENT, once: {args: payee, window: 1h}"),
            records("fields: {a: month, b: {grid: 0.1}, c: {last: 4}, e: {buckets: [1, 2]}}"),
            records("fields: {a: {aggregate: sum, min_group: 5}}, disclosures: {subject: s, acts: 2, window: 1d}"));

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final SchemaRegistry SCHEMAS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);
    private static JsonNode schemaText;
    private static Schema schema;
    private static Set<String> words;

    /** One mapping in an example. */
    private record Place(JsonNode policy, JsonPointer pointer) {
        List<String> keys() {
            List<String> keys = new ArrayList<>();
            policy.at(pointer).fieldNames().forEachRemaining(keys::add);
            return keys;
        }

        JsonNode changed(Consumer<ObjectNode> change) {
            JsonNode copy = policy.deepCopy();
            change.accept((ObjectNode) copy.at(pointer));
            return copy;
        }
    }

    @BeforeAll
    static void readSchema() throws Exception {
        schemaText = JSON.readTree(PolicySchema.json());
        schema = SCHEMAS.getSchema(schemaText);
        words = LoaderWords.all();
        words.addAll(schemaKeys());
        schemaText.findValues("enum").forEach(values -> values.forEach(value -> words.add(value.asText())));
    }

    @BeforeEach
    void writeTheFilesThatTheExamplesName() throws IOException {
        Files.writeString(directory.resolve("keys.json"), Tokens.TRUSTED_KEYS);
        Files.writeString(directory.resolve("leaks.toml"), "[[rules]]\nid = 'k'\nregex = 'k'\n");
    }

    @Test
    void theSchemaIsValidDraft7() {
        Schema draft = SCHEMAS.getSchema(SchemaLocation.of(SpecificationVersion.DRAFT_7.getDialectId()));

        assertThat(draft.validate(schemaText)).isEmpty();
    }

    @Test
    void theExamplesAreValidAndUseEveryKey() {
        assertThat(EXAMPLES).map(PolicySchemaTest::parse).allSatisfy(policy -> {
            assertThat(loaderSays(policy)).isEmpty();
            assertThat(schema.validate(policy)).isEmpty();
        });
        assertThat(places().flatMap(place -> place.keys().stream())).containsAll(schemaKeys());
    }

    @Test
    void bothKnowTheSameKeysInEveryMapping() {
        places().forEach(place -> {
            JsonNode crowded = place.changed(mapping -> words.forEach(word -> mapping.put(word, "x")));
            List<String> said = loaderSays(crowded);
            Set<String> ofLoader = new TreeSet<>(words);
            ofLoader.removeIf(
                    word -> said.stream().anyMatch(message -> message.startsWith("unknown key '" + word + "'")));
            Set<String> ofSchema = new TreeSet<>(words);
            schema.validate(crowded).stream()
                    .filter(error -> error.getKeyword().equals("additionalProperties"))
                    .forEach(error -> ofSchema.remove(error.getProperty()));

            assertThat(ofSchema).as(STALE, place.pointer).containsExactlyElementsOf(ofLoader);
        });
    }

    @Test
    void bothKnowTheSameValuesWhereverThereIsAChoice() {
        Set<String> tried = new TreeSet<>();
        places().forEach(place -> place.keys().stream()
                .filter(key -> !Set.of("to", "destinations").contains(key) && !loaderKnows(place, key, "nonsense"))
                .filter(key -> tried.add(place.pointer + "/" + key))
                .forEach(key -> assertThat(words.stream().filter(word -> schemaKnows(place, key, word)))
                        .as(STALE, place.pointer + "/" + key)
                        .containsExactlyElementsOf(words.stream()
                                .filter(word -> loaderKnows(place, key, word))
                                .toList())));

        assertThat(tried).contains("/version", "/rules/0/effect", "/rules/0/dtype", "/destinations/d/type");
    }

    @Test
    void bothAgreeWhetherAKeyCanBeLeftOutEmptyOrAList() {
        places().forEach(place -> place.keys().stream()
                .filter(key -> !key.equals("destinations"))
                .flatMap(key -> Stream.of(
                        place.changed(mapping -> mapping.remove(key)),
                        place.changed(mapping -> mapping.putNull(key)),
                        place.changed(mapping -> mapping.putArray(key)),
                        place.changed(mapping -> mapping.putObject(key)),
                        place.changed(mapping ->
                                mapping.set(key, JSON.createArrayNode().add(mapping.get(key))))))
                .forEach(this::assertAgreed));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tenant: 007, model: true, jurisdiction: NO",
                "shape: 384",
                "shape: [[384], [any, 384]]",
                "shape: [-1]",
                "budget: {bytes: 1.5 GiB, window: 1d 12h}",
                "budget: {bytes: 10M, window: 1h}",
                "budget: {acts: '10', window: 60}",
                "dtype: F32, precision: {top_k: 0}",
                "dtype: F32, precision: {top_k: 1025}",
                "dtype: F32, precision: {mantissa_bits: 53}"
            })
    void bothAgreeAboutSpellings(String more) {
        assertAgreed(parse(tensors(more)));
    }

    @Test
    void thePoliciesInTheManualAndTheExamplesFit() throws IOException {
        Path root = Path.of(System.getProperty("holdgate.root"));
        List<String> policies =
                new ArrayList<>(List.of(Files.readString(root.resolve("examples/quickstart/policy.yaml"))));
        try (Stream<Path> pages = Files.list(root.resolve("docs"))) {
            for (Path page :
                    pages.filter(page -> page.toString().endsWith(".md")).toList()) {
                Pattern.compile("(?s)```yaml\n(version: 1\ndestinations.*?)```")
                        .matcher(Files.readString(page))
                        .results()
                        .forEach(block -> policies.add(block.group(1)));
            }
        }

        assertThat(policies)
                .hasSizeGreaterThan(1)
                .allSatisfy(policy -> assertThat(schema.validate(parse(policy))).isEmpty());
    }

    private static String records(String more) {
        return rule("effect: allow, class: DATA_EXPORT, to: d, " + more);
    }

    private void assertAgreed(JsonNode policy) {
        assertThat(schema.validate(policy).isEmpty())
                .as(STALE, policy)
                .isEqualTo(loaderSays(policy).isEmpty());
    }

    private boolean loaderKnows(Place place, String key, String word) {
        return loaderSays(place.changed(mapping -> mapping.put(key, word))).stream()
                .noneMatch(message -> message.startsWith("unknown "));
    }

    private static boolean schemaKnows(Place place, String key, String word) {
        return schema.validate(place.changed(mapping -> mapping.put(key, word))).stream()
                .noneMatch(error -> error.getKeyword().equals("enum"));
    }

    private List<String> loaderSays(JsonNode policy) {
        try {
            Policy.load(write(policy.toString()));
            return List.of();
        } catch (PolicyException invalid) {
            return invalid.problems().stream().map(Problem::message).toList();
        }
    }

    private static Set<String> schemaKeys() {
        Set<String> keys = new TreeSet<>();
        schemaText.findValues("properties").forEach(named -> named.fieldNames().forEachRemaining(keys::add));
        return keys;
    }

    /** Leaves out {@code destinations} itself, whose keys the author chooses. */
    private static Stream<Place> places() {
        return EXAMPLES.stream()
                .map(PolicySchemaTest::parse)
                .flatMap(policy -> places(policy, JsonPointer.empty()))
                .filter(place -> !place.pointer.toString().equals("/destinations"));
    }

    private static Stream<Place> places(JsonNode policy, JsonPointer pointer) {
        JsonNode node = policy.at(pointer);
        List<JsonPointer> within = new ArrayList<>();
        node.fieldNames().forEachRemaining(key -> within.add(pointer.appendProperty(key)));
        if (node.isArray()) {
            within.add(pointer.appendIndex(0));
        }
        return Stream.concat(
                node.isObject() ? Stream.of(new Place(policy, pointer)) : Stream.empty(),
                within.stream().flatMap(inner -> places(policy, inner)));
    }

    /** Reads YAML as an editor does. */
    private static JsonNode parse(String yaml) {
        Load load = new Load(LoadSettings.builder().setSchema(new CoreSchema()).build());
        return JSON.valueToTree(load.loadFromString(yaml));
    }

    private static String tensors(String more) {
        return rule("effect: allow, class: ACCELERATOR_EGRESS, to: d, " + more);
    }

    private static String rule(String keys) {
        return "{version: 1, destinations: {d: {type: stdout}}, rules: [{name: r, " + keys + "}]}";
    }
}
