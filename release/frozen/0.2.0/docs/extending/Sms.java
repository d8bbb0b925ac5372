// src/main/java/example/Sms.java
package example;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.CallKind;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.Invocation;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

public final class Sms implements CallKind {
    static final ConsequenceClass CLASS = ConsequenceClass.of("SMS");

    public ConsequenceClass consequence() { return CLASS; }
    public String destinationType() { return "sms"; }
    public List<String> verbs() { return List.of("send"); }

    /** Returns the carrier's answer, or throws NotReleasedException. */
    public static String send(Egress egress, BinaryOperator<String> carrier, String number, String text, Intent intent) {
        Call outline = Call.of(CLASS, "sms").doing("send");
        return Invocation.perform(Gate.of(egress), intent, outline,
                () -> outline.taking(Json.of(Map.of("number", number, "text", text))),
                () -> carrier.apply(number, text));
    }
}
