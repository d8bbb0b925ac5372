package dev.holdgate.ped.internal.audit;

import static dev.holdgate.ped.internal.audit.RecordFields.time;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** An act as the members of a JSON object, in order. What is absent or unknown is left out. */
public final class ActFields {
    private ActFields() {}

    public static Map<String, Object> of(ActReport act) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("outcome", Standing.of(act).id());
        fields.put("time", time(act.recorded()));
        fields.put("record", act.index());
        of(act.descriptor(), act.content()).forEach(fields::putIfAbsent);
        fields.put("rules", act.rules());
        fields.put("policy_epoch", act.policyEpochs().getLast());
        if (act.policyEpochs().size() > 1) {
            fields.put("policy_epochs", act.policyEpochs());
        }
        if (act.validations().size() > 1) {
            fields.put(
                    "validations",
                    act.validations().stream().map(ActFields::text).toList());
        }
        if (!act.matches().counts().isEmpty()) {
            fields.put("matches", act.matches().counts());
        }
        if (act.redactions() > 0) {
            fields.put("redactions", act.redactions());
        }
        Optional.ofNullable(act.matches().withheld()).ifPresent(why -> fields.put("withheld", why));
        putReview(fields, act);
        putDenial(fields, act);
        return fields;
    }

    private static void putReview(Map<String, Object> fields, ActReport act) {
        act.reviewer().ifPresent(name -> fields.put("reviewer", name));
        ReviewApproval own = act.approval();
        if (own != null) {
            fields.put("approved_acts", own.maxActs());
            fields.put("approved_bytes", own.maxBytes());
            fields.put("approved_until", time(Instant.ofEpochMilli(own.expiryMillis())));
        }
    }

    private static void putDenial(Map<String, Object> fields, ActReport act) {
        Code code = act.code();
        String rule = act.rule();
        if (code != null && rule != null) {
            fields.put("code", code.id());
            fields.put("rule", rule);
        }
        Optional.ofNullable(Standing.reason(act)).ifPresent(reason -> fields.put("reason", reason));
        RevocationChange revocation = act.revocation();
        if (revocation != null) {
            fields.put("revocation", RecordFields.details(revocation));
        }
    }

    private static String text(ActReport.Validation validation) {
        return "record " + validation.index() + " at " + time(validation.recorded()) + ", epochs "
                + validation.epochs().policy() + " and " + validation.epochs().revocation() + ": "
                + String.join(", ", validation.rules());
    }

    /** Returns what the act's descriptor says, which a receipt shows too. */
    public static Map<String, Object> of(Descriptor act, Content content) {
        Intent intent = act.intent();
        Subject subject = act.subject();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("act", act.id().toString());
        fields.put("class", subject.consequence().name());
        fields.put("to", intent.destination());
        intent.purpose().ifPresent(name -> fields.put("purpose", name));
        intent.tenant().ifPresent(name -> fields.put("tenant", name));
        intent.agent().ifPresent(name -> fields.put("agent", name));
        intent.model().ifPresent(name -> fields.put("model", name));
        if (!intent.labels().isEmpty()) {
            fields.put("labels", intent.labels());
        }
        intent.request().ifPresent(id -> fields.put("request", id));
        Endpoint endpoint = act.endpoint();
        if (endpoint != null) {
            fields.put("endpoint", endpoint.identity());
        }
        fields.put("custody", subject.custody().name().toLowerCase(Locale.ROOT));
        fields.put("bytes", content.bytes());
        if (content.digest() != null) {
            fields.put("digest", HexFormat.of().formatHex(content.digest().toBytes()));
        }
        new TreeMap<>(subject.attributes()).forEach((name, value) -> {
            switch (value) {
                case Value.Text(String text) -> fields.putIfAbsent(name, text);
                case Value.Whole(long number) -> fields.putIfAbsent(name, number);
                case Value.Wholes wholes -> fields.putIfAbsent(name, List.copyOf(wholes.numbers()));
                case Value.Unknown _ -> {}
            }
        });
        return fields;
    }
}
