package dev.holdgate.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.testkit.Site;
import java.lang.reflect.Field;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScreenedTextTest {
    private static final String POLICY = """
            destinations: {app: {type: caller}}
            rules:
              - {name: chat, effect: allow, class: DATA_EXPORT, to: app, content: [{detect: email, action: redact}]}
            """;

    @Test
    void itKnowsWhatWasWrittenButKeepsOnlyWhatWasReleased(@TempDir Path directory) throws Exception {
        try (Site site = Site.open(directory, POLICY);
                ScreenedText text = new ScreenedText(site.egress(), Intent.to("app"), Place.TEXT)) {
            assertThat(text.write("to kim@exa") + text.write("mple.org or kim@"))
                    .isEqualTo("to [REDACTED] or ");

            assertThat(text.beyond("to kim@example.org or kim@x.org")).hasValue("x.org");
            assertThat(text.beyond("to kim@example.org or jim@x.org")).isEmpty();
            assertThat(text.beyond("to kim")).isEmpty();
            for (Field field : ScreenedText.class.getDeclaredFields()) {
                field.setAccessible(true);
                assertThat(String.valueOf(field.get(text))).as(field.getName()).doesNotContain("kim");
            }
        }
    }
}
