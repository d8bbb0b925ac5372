package dev.holdgate.cli.policy;

import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Listing;
import dev.holdgate.data.Naming;
import dev.holdgate.data.StreamLimits;
import dev.holdgate.data.User;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.dryrun.DryRun;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.ped.Declaration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The inverse of {@link Field#of}. A field that is not named here is an attribute of the subject, under its key. */
final class DescribedAct {
    private static final ActId NO_ID = new ActId(new UUID(0, 0), 1);
    private static final Digest NO_DIGEST = new Digest(0, 0, 0, 0);

    private final Map<String, Value> attributes = new HashMap<>();
    private Intent intent;
    private ConsequenceClass consequence = ConsequenceClass.ACCELERATOR_EGRESS;
    private Custody custody = Custody.HOST;
    private long bytes;
    private int mantissaBits = Measurement.NO_PRECISION;

    private DescribedAct(String to) {
        this.intent = Intent.to(to);
    }

    /** Takes values that {@link ActDefaults} has completed. */
    static Descriptor build(Map<Field, Object> values, @Nullable Json arguments, Policy policy) {
        DescribedAct parts = new DescribedAct(String.valueOf(values.get(Field.TO)));
        values.forEach(parts::set);
        if (arguments == null && parts.consequence.equals(ConsequenceClass.DATA_EXPORT)) {
            parts.attributes.put(
                    Subject.STREAM_MILLIS,
                    new Value.Whole(StreamLimits.DEFAULT.lifetime().toMillis()));
        }
        parts.intent = new DescribedCircumstances(values).addTo(parts.intent, policy);
        Descriptor act = parts.describe(policy, arguments, String.valueOf(values.get(Field.ADDRESS)));

        values.forEach((field, value) -> {
            if (!value.equals(field.of(act))) {
                throw new IllegalStateException("act." + field.key() + " does not read back as it was described");
            }
        });
        if (act.subject().isCall()) {
            parts.takeTermValues(policy, act);
        }
        return parts.describe(policy, arguments, String.valueOf(values.get(Field.ADDRESS)));
    }

    /** A described call is taken to be made with whatever values the policy would hand to its integration. */
    private void takeTermValues(Policy policy, Descriptor call) {
        Set<String> keys = new HashSet<>();
        policy.rules().forEach(written -> written.rule().terms().others().forEach(term -> keys.add(term.key())));
        try {
            for (String key : keys) {
                Json value = policy.termValue(key, call);
                if (value != null) {
                    attributes.put(key, new Value.Text(Call.digestOf(value)));
                }
            }
        } catch (Refusal refusal) {
            throw new IllegalArgumentException(refusal.denied().reason(), refusal);
        }
    }

    private void set(Field field, Object value) {
        switch (field) {
            case TO, ADDRESS, TASK, AGENTS, DELEGATION_DEPTH, ATTESTED_DEVICES, GPU_MODELS, GPU_DRIVERS, GPU_VBIOS -> {}
            case CLASS -> consequence = ConsequenceClass.of((String) value);
            case PURPOSE -> intent = intent.purpose((String) value);
            case TENANT -> intent = intent.tenant((String) value);
            case AGENT, RUNTIME, DATA_CLASS -> intent = intent.with(Naming.valueOf(field.name()), (String) value);
            case RESIDENCY, INSTRUCTION_SOURCES, RETRIEVAL_SOURCES, MEMORY_SOURCES, DEVICES ->
                intent = intent.with(Listing.valueOf(field.name()), DescribedCircumstances.texts(value));
            case USER -> intent = intent.user((String) value, User.MAX_DEADLINE, () -> false);
            case LABELS ->
                ((Map<?, ?>) value).forEach((key, label) -> intent = intent.label((String) key, (String) label));
            case MODEL -> intent = intent.model((String) value);
            case CUSTODY -> custody = Custody.valueOf(((String) value).toUpperCase(Locale.ROOT));
            case BYTES -> bytes = (Long) value;
            case MANTISSA_BITS -> mantissaBits = ((Long) value).intValue();
            default -> attributes.put(field.key(), attribute(field, value));
        }
    }

    private static Value attribute(Field field, Object value) {
        return switch (field.type()) {
            case TEXT -> new Value.Text((String) value);
            case TEXTS, TEXT_MAP -> throw new IllegalStateException("no attribute has several texts");
            case WHOLE -> new Value.Whole((Long) value);
            case WHOLES ->
                new Value.Wholes(
                        ((List<?>) value).stream().map(Long.class::cast).toList());
        };
    }

    private Descriptor describe(Policy policy, @Nullable Json arguments, String address) {
        Declaration declared = policy.destinations().get(intent.destination());
        Endpoint endpoint = declared == null ? null : DryRun.endpoint(declared);
        if (arguments != null) {
            endpoint = new Endpoint(
                    declared == null ? policy.vocabulary().usualType(consequence) : declared.type(),
                    address,
                    declared == null ? null : declared.jurisdiction());
        }
        return new Descriptor(
                NO_ID,
                intent,
                endpoint,
                new Subject(
                        consequence, custody, bytes, new Measurement(NO_DIGEST, mantissaBits), attributes, arguments));
    }
}
