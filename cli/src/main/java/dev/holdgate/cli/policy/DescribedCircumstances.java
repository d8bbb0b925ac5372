package dev.holdgate.cli.policy;

import dev.holdgate.Attestation;
import dev.holdgate.Delegation;
import dev.holdgate.Intent;
import dev.holdgate.data.Appraisal;
import dev.holdgate.data.Chain;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import dev.holdgate.ped.internal.policy.rule.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a delegation and an attestation, each of which several fields describe together. */
final class DescribedCircumstances {
    private static final String UNNAMED = "unnamed";

    private final Map<Field, Object> values;

    DescribedCircumstances(Map<Field, Object> values) {
        this.values = values;
    }

    static List<String> texts(Object list) {
        return ((List<?>) list).stream().map(String.class::cast).toList();
    }

    Intent addTo(Intent intent, Policy policy) {
        Intent delegated =
                Stream.of(Field.TASK, Field.AGENTS, Field.DELEGATION_DEPTH).anyMatch(values::containsKey)
                        ? intent.delegation(delegation())
                        : intent;
        if (values.containsKey(Field.ATTESTED_DEVICES)) {
            return delegated.attestation(Attestation.of(attestation(policy)));
        }
        Field.GPU_TRAITS.stream().filter(values::containsKey).findFirst().ifPresent(trait -> {
            throw new IllegalArgumentException("'" + trait.key() + "' describes 'attested_devices', which is missing");
        });
        return delegated;
    }

    private Delegation delegation() {
        List<String> agents = agents();
        Delegation delegation = Delegation.of((String) values.getOrDefault(Field.TASK, UNNAMED), agents.getFirst());
        for (String agent : agents.subList(1, agents.size())) {
            delegation = delegation.delegate(agent);
        }
        return delegation;
    }

    private List<String> agents() {
        long depth = (Long) values.getOrDefault(Field.DELEGATION_DEPTH, 0L);
        if (values.containsKey(Field.AGENTS)) {
            List<String> agents = list(Field.AGENTS);
            if (agents.isEmpty() || (values.containsKey(Field.DELEGATION_DEPTH) && agents.size() != depth + 1)) {
                throw new IllegalArgumentException(
                        "at a depth of " + depth + ", 'agents' has " + (depth + 1) + " names, not " + agents.size());
            }
            return agents;
        }
        if (depth > Chain.MAX_DEPTH) {
            throw new IllegalArgumentException("'delegation_depth' is at most " + Chain.MAX_DEPTH);
        }
        List<String> agents = new ArrayList<>(Collections.nCopies((int) depth, UNNAMED));
        agents.add((String) values.getOrDefault(Field.AGENT, UNNAMED));
        return agents;
    }

    /** It is as if the policy's verifier had just approved these GPUs. */
    private Appraisal attestation(Policy policy) {
        TrustedVerifier verifier = policy.verifier();
        if (verifier == null) {
            throw new IllegalArgumentException("no device can be attested, since the policy names no 'verifier'");
        }
        List<String> ids = list(Field.ATTESTED_DEVICES);
        if (ids.isEmpty()) {
            throw new IllegalArgumentException("'attested_devices' is empty; leave it out for an act with none");
        }
        List<Appraisal.Gpu> gpus = IntStream.range(0, ids.size())
                .mapToObj(i -> new Appraisal.Gpu(
                        ids.get(i), trait(Field.GPU_MODELS, i), trait(Field.GPU_DRIVERS, i), trait(Field.GPU_VBIOS, i)))
                .toList();
        return new Appraisal.Approved(
                new Digest(0, 0, 0, 0).toString(),
                verifier.issuer(),
                verifier.thumbprints().stream().findFirst().orElse("unknown"),
                0,
                0,
                gpus,
                0);
    }

    private String trait(Field field, int gpu) {
        List<String> given = values.containsKey(field) ? list(field) : List.of(UNNAMED);
        if (given.isEmpty() || given.size() > list(Field.ATTESTED_DEVICES).size()) {
            throw new IllegalArgumentException(
                    "'" + field.key() + "' has at least one value, and at most one for each of 'attested_devices'");
        }
        return given.get(gpu % given.size());
    }

    private List<String> list(Field field) {
        return texts(values.getOrDefault(field, List.of()));
    }
}
