package dev.holdgate.ped.internal.policy.gitleaks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.GitleaksRule;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.ped.internal.policy.source.NamedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitleaksFileTest {
    private static final String ACME = """
            [[rules]]
            id = "acme"
            regex = '''(?i)[\\w.-]{0,50}?acme[\\w ]{0,9}=\\s?"?([a-z0-9]{8})(?:["\\s]|$)'''
            entropy = 2
            keywords = ["Acme"]
            """;

    @TempDir
    Path directory;

    @Test
    void onlyTheSecretIsHeldBackAndHidden() throws Exception {
        Screen screen = new Screen(rules(ACME));

        screen.read("my_acme_key = ab12");
        assertThat(screen.take()).hasToString("my_acme_key = ");
        screen.read("cd34 then acme=aaaabbbb ");
        assertThat(screen.take()).hasToString("[REDACTED] then acme=aaaabbbb ");
        assertThat(screen.counts()).isEqualTo(Map.of("ours", 1L));
    }

    @Test
    void aMatchWaitsForItsKeywordUntilItsLineEnds() throws Exception {
        ContentRules rules = rules("[[rules]]\nid = 'r'\nregex = '\\d{4}'\nkeywords = ['pin']");
        Screen screen = new Screen(rules);

        screen.read("In 1999 or so");
        assertThat(screen.take()).hasToString("In ");
        screen.read("\n2000" + " ".repeat(256));
        assertThat(screen.take()).startsWith("1999 or so\n2000 ");
        screen.read("so 1234 is");
        assertThat(screen.take()).hasToString("so ");
        screen.adopt(rules);
        screen.read(" the pin");
        assertThat(screen.take()).hasToString("[REDACTED] is the pin");
        assertThat(screen.counts()).isEqualTo(Map.of("ours", 1L));
    }

    /** In these rows ¶ is a line feed, and # a redaction mark. */
    @ParameterizedTest
    @CsvSource(delimiterString = " ~ ", quoteCharacter = '`', textBlock = """
            regex = '(a|b)=(\\d+)'¶secretGroup = 2 ~ a=12 ~ a=#
            regex = 'a=(\\d+)|b=(\\d+)' ~ b=12 ~ b=#
            regex = 'k(=\\d)?x' ~ a kx k=1x ~ a # k#x
            regex = 'url/(\\d-){2}\\d' ~ an url/1-2-3 ~ an #
            regex = '\\d{4}'¶KEYWORDS = ['pin'] ~ 1234 PIN is 5678 ~ # PIN is #
            regex = '{[[\\]&&]+}$' ~ {[&]} {[&]} ~ {[&]} #
            regex = '\\p{Greek}\\p{^Greek}[[:word:]]' ~ x α-_ ~ x #
            """)
    void aRuleMeansWhatItDoesInGo(String rule, String text, String expected) throws Exception {
        assertThat(rules("[[rules]]\nid = 'r'\n" + rule.replace('¶', '\n'))
                        .screen(text)
                        .text())
                .isEqualTo(expected.replace("#", "[REDACTED]"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ~ ", quoteCharacter = '`', textBlock = """
            [rules.allowlist]¶regexes = ['^ab'] ~ acme=ab12cd34 ~ acme=12abcd34
            [[rules.allowlists]]¶stopwords = ['Demo'] ~ acme=12DEMO34 ~ demo acme=ab12cd34
            [[rules.allowlists]]¶regexTarget = 'match'¶regexes = ['^old_'] ~ x old_acme=ab12cd34 ~ old_ acme=ab12cd34
            [[rules.allowlists]]¶regexTarget = 'line'¶regexes = ['^//'] ~ x¶// acme=ab12cd34 ~ //¶acme=ab12cd34
            [[rules.allowlists]]¶regexTarget = 'line'¶regexes = ['4 ?$'] ~ acme=ab12cd34¶ ~ acme=ab12cd34 x
            [[rules.allowlists]]¶condition = 'AND'¶regexes = ['^ab']¶stopwords = ['cd'] ~ acme=ab12cd34 ~ acme=ab12ef34
            [allowlist]¶paths = ['x']¶regexes = ['34$'] ~ acme=ab12cd34 ~ acme=ab12cd35 # gitleaks:allow
            [[allowlists]]¶targetRules = ['acme']¶stopwords = ['cd'] ~ acme=ab12cd34 ~ acme=ab12ef34
            """)
    void anAllowListLetsOutOnlyWhatItNames(String list, String allowed, String secret) throws Exception {
        ContentRules rules = rules(ACME + list.replace('¶', '\n'));

        assertThat(rules.screen(allowed.replace('¶', '\n')).matches()).isEmpty();
        assertThat(rules.screen(secret.replace('¶', '\n')).matches()).hasSize(1);
    }

    @Test
    void whatNeedsAPathOrACommitIsListedAndLetsNothingOut() throws Exception {
        String toml = ACME + """
                [[rules.allowlists]]
                condition = "AND"
                commits = ["abc"]
                regexes = ["."]
                [[rules]]
                id = "by-path"
                path = "x"
                regex = "acme"
                """;

        assertThat(rules(toml).screen("acme=ab12cd34").text()).isEqualTo("acme=[REDACTED]");
        assertThat(read(write("a.toml", toml)).notes())
                .containsExactly(
                        "an allow-list of the rule 'acme' does not apply, since it needs a path or a commit",
                        "the rule 'by-path' does not apply, since it needs a path");
    }

    @Test
    void aFileExtendsAnotherThatIsBesideIt() throws Exception {
        write("base.toml", "\uFEFF" + ACME.replace("\n", "\r\n") + "[[rules]]\nid = 'off'\nregex = 'off'");
        String toml = """
                [extend]
                path = "base.toml"
                disabledRules = ["off"]
                [[rules]]
                id = "acme"
                allowlists = [{stopwords = ["demo"]}]
                [[rules]]
                id = "new"
                regex = "new"
                """;

        assertThat(rules(toml).screen("off new acme=12demo34 acme=ab12cd34").text())
                .isEqualTo("off [REDACTED] acme=12demo34 acme=[REDACTED]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ~ ", quoteCharacter = '`', textBlock = """
            title = 'x'¶[[rules] ~ not valid TOML on line 2
            [[rules]]#\b x¶ ~ not valid TOML
            title = 'x' ~ no [[rules]]
            [extend]¶useDefault = true ~ give [extend] their 'path'
            [extend]¶path = 'rules.toml' ~ in a circle
            [extend]¶path = 'gone.toml' ~ gone.toml: it does not exist
            [[rules]]¶regex = 'a' ~ no 'id'
            [[rules]]¶id = 'r'¶regexp = 'a' ~ 'r' has no 'regex'
            [[rules]]¶id = 'r'¶regex = 'a'¶[[rules]]¶id = 'r'¶regex = 'b' ~ two rules have the id 'r'
            [[rules]]¶id = 'r'¶regex = 'a'¶entropy = 'high' ~ 'entropy' must be a number
            [[rules]]¶id = 'r'¶regex = 'a'¶allowlist.regexTarget = 'file' ~ secret, match or line
            [[allowlists]]¶targetRules = ['r'] ~ no rule's id
            [[rules]]¶id = 'r'¶regex = '(a' ~ in the rule 'r', a '(' is never closed
            [[rules]]¶id = 'r'¶regex = '(a)'¶secretGroup = 2 ~ no such group
            """)
    void aBadFileIsRefusedWithItsCause(String toml, String cause) {
        assertThatThrownBy(() -> rules(toml.replace('¶', '\n')))
                .isInstanceOfAny(BadGitleaksFileException.class, BadPatternException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void allOfGitleaksOwnRulesLoad() throws Exception {
        Path file = Path.of(System.getProperty("holdgate.vectors", "vectors"), "gitleaks", "gitleaks.toml");
        assumeTrue(Files.exists(file), "no gitleaks vectors: set -Dholdgate.vectors");
        List<GitleaksRule> all = new ArrayList<>();
        for (Table table : Table.read(file, NamedFiles.beside(file, _ -> {})).tables("rules")) {
            if (!table.text("regex").isEmpty()) {
                all.add(new GitleaksRule(table.text("id"), table.text("regex"), 0, 0, List.of(), List.of()));
            }
        }
        String key = "ghp_" + "aB3dE6gH9jK2mN5pQ8".repeat(2);

        assertThat(new PatternCompiler().gitleaks(all).source()).isEqualTo("221 gitleaks rules");
        assertThat(read(file).rules()).hasSize(217);
        assertThat(rules(file).screen("The key is " + key + ".").text()).isEqualTo("The key is [REDACTED].");
    }

    private ContentRules rules(String toml) throws IOException, BadGitleaksFileException, BadPatternException {
        return rules(write("rules.toml", toml));
    }

    private static ContentRules rules(Path file) throws BadGitleaksFileException, BadPatternException {
        List<GitleaksRule> rules = read(file).rules();
        return ContentRules.of(List.of(
                new ContentRule("chat", "ours", new PatternCompiler().gitleaks(rules), ContentRule.Action.REDACT)));
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private static GitleaksFile read(Path file) throws BadGitleaksFileException {
        return GitleaksFile.read(file, NamedFiles.beside(file, _ -> {}));
    }
}
