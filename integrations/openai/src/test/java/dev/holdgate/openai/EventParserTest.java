package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EventParserTest {
    private static final List<String> FORMS = List.of(
            "{'choices':[{'delta':{'content':'%s'}}]}",
            "{'choices': [{'delta': {'content' : '%s', 'reasoning': 'r'}, 'finish_reason': null}], 'id': 'content'}",
            "{'content':'%s','choices':[{'delta':{'content':'a'}}]}",
            "{'content':'%s','choices':[{'delta':{'\\u0063ontent':'a'}}]}",
            "{'choices':[{'text':'%s'}]}");
    private static final List<String> TEXTS =
            List.of("", "a", "é🦊", "\\n", "\\'", "a','reasoning':'b", "content", "}");

    @Test
    void anEventThatRepeatsIsReadAsItWouldBeAlone() throws IOException {
        Random random = new Random(1);
        EventParser parser = new EventParser();
        for (int round = 0; round < 200; round++) {
            String form = FORMS.get(random.nextInt(FORMS.size()));
            for (int i = 0; i < 5; i++) {
                byte[] event = (" " + form.formatted(TEXTS.get(random.nextInt(TEXTS.size()))))
                        .replace('\'', '"')
                        .getBytes(UTF_8);

                assertThat(parser.parse(event, 1, event.length))
                        .isEqualTo(Json.ofModelServer(event, 1, event.length - 1));
            }
        }
    }
}
