package dev.holdgate.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ToolSchemaTest {
    private static final String GRANT = """
        {"type": "object", "required": ["role"], "$defs": {"role": {"type": "string", "enum": ["USER", "ADMIN"]}},
         "properties": {"role": {"$ref": "#/$defs/role"}, "days": {"type": "integer"},
                        "others": {"type": "array", "items": {"$ref": "#"}},
                        "notes": {"type": "object", "additionalProperties": {"type": "string"}}}}
        """;

    private static Site site;

    @BeforeAll
    static void open(@TempDir Path directory) {
        site = Site.open(directory, "rules: [{name: any, effect: allow, class: TOOL_INVOKE}]");
    }

    @AfterAll
    static void close() {
        site.close();
    }

    private static Optional<Denied> refusal(String schema, String arguments) {
        return ToolSchema.of(schema).refuse(site.egress(), Intent.to("app"), "grant", arguments.replace('\'', '"'));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'role':'ADMIN'}", "{'role':'USER','days':2.0}", "{'role':'USER','days':null}"})
    void whatFitsPasses(String arguments) {
        assertThat(refusal(GRANT, arguments)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'role':'admin'}",
                "{'role':' ADMIN'}",
                "{'role':1}",
                "{'role':['ADMIN']}",
                "{'role':null}",
                "{'role':'USER','days':'2'}",
                "{'role':'USER','days':2.5}",
                "{'role':'USER','others':[{'role':'admin'}]}",
                "{'role':'USER','role':'ADMIN'}",
                "{'role':",
                "[]",
                ""
            })
    void whatAFrameworkWouldConvertIsRefused(String arguments) {
        assertThat(refusal(GRANT, arguments).map(Denied::code)).hasValue(Code.MALFORMED_ACT);
    }

    @Test
    void aRefusalIsLoggedAndSaysWhereWithoutQuotingTheArguments() throws Exception {
        Denied denied = refusal(GRANT, "{'role':'USER','notes':{'private-key':31337.5}}")
                .orElseThrow();

        assertThat(denied.outward()).contains("/properties/notes/additionalProperties/type");
        assertThat(denied + denied.outward() + site.stored()).doesNotContain("private-key", "31337.5");
        assertThat(site.audit()).isNotEmpty().containsOnly("TOOL_INVOKE DENIED");
    }

    @Test
    void aToolWithNoSchemaTakesAnyObjectAndOlderDraftsAreRead() {
        String draft7 = "{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"required\":[\"a\"]}";

        assertThat(refusal("", "")).isEmpty();
        assertThat(refusal(draft7, "{'a':1}")).isEmpty();
        assertThat(refusal(draft7, "{}")).isPresent();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "{\"$ref\":\"#\"}", "{\"$ref\":\"#/nowhere\"}"})
    void aBrokenSchemaRefusesEveryCall(String schema) {
        assertThat(refusal(schema, "{}")).isPresent();
    }

    @Test
    void noOtherDocumentIsFetched(@TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("any.json"), "{}");
        try (ScriptedProvider server = new ScriptedProvider()) {
            for (String address :
                    List.of(server.url() + "/any.json", file.toUri().toString())) {
                assertThat(refusal("{\"$ref\":\"" + address + "\"}", "{}")).isPresent();
                var _ = refusal("{\"$schema\":\"" + address + "\"}", "{}");
            }
            assertThat(server.requests()).isEmpty();
        }
    }

    @Test
    void aRefusalNamesAMissingKeyAndTellsOnlyTheModelAnExtraOneThatIsAPlainWord() {
        String closed = "{\"additionalProperties\":false}";
        Denied extra = refusal(closed, "{'colour':1}").orElseThrow();

        assertThat(refusal(GRANT, "{}").orElseThrow().outward()).contains("they lack role.");
        assertThat(extra.outward()).contains("has no key colour.");
        assertThat(extra.reason()).doesNotContain("colour");
        assertThat(refusal(closed, "{'kim@example.org':1}").orElseThrow().outward())
                .doesNotContain("kim", "org");
    }
}
