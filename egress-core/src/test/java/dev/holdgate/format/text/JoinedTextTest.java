package dev.holdgate.format.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Generation;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Place;
import java.util.List;
import org.junit.jupiter.api.Test;

class JoinedTextTest {
    @Test
    void aMatchIsHiddenWholeWhereverTheSeparatorSplitsIt() throws Exception {
        ContentRules rules = ContentRules.of(List.of(new ContentRule(
                "chat", "token", new PatternCompiler().compile("tok_[a-z0-9]{8,}"), ContentRule.Action.REDACT)));
        String secret = "tok_0123456789abcdef";
        for (int at = 1; at < secret.length(); at++) {
            TokenScreen screen = new TokenScreen(Place.TEXT, 100, List.of(), "\n\n");
            screen.adopt(rules);

            screen.read("One.\n\nIt is " + secret.substring(0, at) + "\n\n" + secret.substring(at) + " ok");
            screen.end(Generation.FinishReason.STOP);

            assertThat(screen.take()).hasToString("One.\n\nIt is [REDACTED] ok");
        }
    }
}
