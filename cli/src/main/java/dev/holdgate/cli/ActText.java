package dev.holdgate.cli;

import dev.holdgate.Intent;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.ped.internal.audit.Content;
import dev.holdgate.spi.Call;
import java.util.List;
import java.util.StringJoiner;

/** An act's descriptor, as the audit and receipt commands print it. What is absent or unknown is left out. */
final class ActText {
    private ActText() {}

    static String brief(Descriptor act, Content content) {
        Intent intent = act.intent();
        StringJoiner text = new StringJoiner(", ");
        text.add(Text.size(content.bytes())
                + (act.subject().isStream() ? " streamed to " : " to ")
                + intent.destination());
        if (act.endpoint() != null && act.endpoint().namesRecipient()) {
            text.add("for " + act.endpoint().identity().substring(Endpoint.RECIPIENT.length()));
        }
        if (act.subject().attributes().get("tensor") instanceof Value.Text(String name)) {
            text.add("tensor " + name);
        }
        for (String key : List.of(Call.VERB, Call.TOOL)) {
            if (act.subject().attributes().get(key) instanceof Value.Text(String name)) {
                text.add(key + " " + name);
            }
        }
        String parent = Lineage.parentOf(act);
        if (parent != null) {
            text.add("reduced from " + parent);
        }
        intent.purpose().ifPresent(name -> text.add("purpose " + name));
        intent.tenant().ifPresent(name -> text.add("tenant " + name));
        intent.agent().ifPresent(name -> text.add("agent " + name));
        intent.model().ifPresent(name -> text.add("model " + name));
        intent.labels().forEach((key, value) -> text.add("label " + key + "=" + value));
        intent.request().ifPresent(id -> text.add("request " + id));
        return text.toString();
    }
}
