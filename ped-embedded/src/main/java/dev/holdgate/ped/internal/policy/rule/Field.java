package dev.holdgate.ped.internal.policy.rule;

import static dev.holdgate.data.ConsequenceClass.ACCELERATOR_EGRESS;
import static dev.holdgate.data.ConsequenceClass.COMPUTER_USE;
import static dev.holdgate.data.ConsequenceClass.DATA_EXPORT;
import static dev.holdgate.data.ConsequenceClass.MCP_CALL;
import static dev.holdgate.data.ConsequenceClass.MEMORY_WRITE;
import static dev.holdgate.data.ConsequenceClass.PAYMENT;
import static dev.holdgate.data.ConsequenceClass.SHELL_EXEC;
import static dev.holdgate.data.ConsequenceClass.TOOL_INVOKE;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.data.Appraisal;
import dev.holdgate.data.Canonical;
import dev.holdgate.data.Chain;
import dev.holdgate.data.Circumstances;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Listing;
import dev.holdgate.data.Naming;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Measurement;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a policy can ask about an act, as a selector or as {@code act.*}. Selectors are tried in this order, which
 * decides how far a rule got.
 */
public enum Field {
    CLASS(Type.TEXT),
    TO(Type.TEXT),
    PURPOSE(Type.TEXT),
    TENANT(Type.TEXT),
    AGENT(Type.TEXT),
    MODEL(Type.TEXT),
    RUNTIME(Type.TEXT),
    USER(Type.TEXT),
    DATA_CLASS(Type.TEXT),
    LABELS(Type.TEXT_MAP),
    CUSTODY(Type.TEXT),
    JURISDICTION(Type.TEXT),
    SERVER(Type.TEXT),
    TOOL(Type.TEXT),
    VERB(Type.TEXT),
    ADDRESS(Type.TEXT),
    DTYPE(Type.TEXT),
    SHAPE(Type.WHOLES),
    DESTINATION_TYPE(Type.TEXT),
    BYTES(Type.WHOLE),
    MANTISSA_BITS(Type.WHOLE),
    LOGPROBS(Type.WHOLE),
    TENSOR(Type.TEXT),
    FORMAT(Type.TEXT),
    RESIDENCY(Type.TEXTS),
    INSTRUCTION_SOURCES(Type.TEXTS),
    RETRIEVAL_SOURCES(Type.TEXTS),
    MEMORY_SOURCES(Type.TEXTS),
    TASK(Type.TEXT),
    AGENTS(Type.TEXTS),
    DELEGATION_DEPTH(Type.WHOLE),
    DEVICES(Type.TEXTS),
    ATTESTED_DEVICES(Type.TEXTS),
    GPU_MODELS(Type.TEXTS),
    GPU_DRIVERS(Type.TEXTS),
    GPU_VBIOS(Type.TEXTS);

    /** Those that are keys of a rule as well. */
    public static final List<Field> SELECTORS = List.copyOf(EnumSet.range(CLASS, SHAPE));

    /** Those that describe the attested GPUs. */
    public static final List<Field> GPU_TRAITS = List.of(GPU_MODELS, GPU_DRIVERS, GPU_VBIOS);

    /** The one MCP method that has a tool. */
    public static final String TOOL_CALL = "tools/call";

    private static final Set<ConsequenceClass> WITHOUT_TOOL = Set.of(COMPUTER_USE, MEMORY_WRITE, DATA_EXPORT, PAYMENT);

    /** Values are a {@code String}, a {@code Long}, a list of either, or a map of strings. */
    public enum Type {
        TEXT,
        TEXTS,
        TEXT_MAP,
        WHOLE,
        WHOLES
    }

    private final String key = name().toLowerCase(Locale.ROOT);
    private final Type type;

    Field(Type type) {
        this.type = type;
    }

    public String key() {
        return key;
    }

    /** Returns how one label is named among the fields, as in {@code labels.tier}. */
    public static String labelKey(String label) {
        return LABELS.key + "." + label;
    }

    public Type type() {
        return type;
    }

    /** Tells whether acts of a class can have this field. Those of a class that Holdgate does not use may have any of a call's. */
    public boolean appliesTo(ConsequenceClass kind) {
        boolean tensor = kind.equals(ACCELERATOR_EGRESS);
        return switch (this) {
            case SERVER -> kind.equals(MCP_CALL);
            case TOOL -> !tensor && !WITHOUT_TOOL.contains(kind);
            case VERB -> !tensor && !kind.equals(TOOL_INVOKE);
            case ADDRESS -> !tensor;
            case LOGPROBS -> kind.equals(DATA_EXPORT);
            case DTYPE, SHAPE, TENSOR, MANTISSA_BITS -> tensor;
            default -> true;
        };
    }

    /** Returns every value that this field can have under any policy, or nothing if there is no such list. */
    public List<String> fixedValues() {
        return switch (this) {
            case DTYPE -> Stream.of(DType.values()).map(Enum::name).toList();
            case CUSTODY -> Stream.of(Custody.values()).map(Custody::id).toList();
            default -> List.of();
        };
    }

    /** Returns a value of this field's type, {@link Value#UNKNOWN}, or null if the act has none. */
    public @Nullable Object of(Descriptor act) {
        Endpoint endpoint = act.endpoint();
        return switch (this) {
            case CLASS -> act.subject().consequence().name();
            case TO -> act.intent().destination();
            case PURPOSE -> act.intent().purpose().orElse(null);
            case TENANT -> act.intent().tenant().orElse(null);
            case AGENT -> act.intent().agent().orElse(null);
            case MODEL -> act.intent().model().orElse(null);
            case CUSTODY -> act.subject().custody().id();
            case JURISDICTION -> endpoint == null ? Value.UNKNOWN : endpoint.jurisdiction();
            case DESTINATION_TYPE -> endpoint == null ? Value.UNKNOWN : endpoint.type();
            case BYTES ->
                Value.UNKNOWN.equals(act.subject().attributes().get(SHAPE.key))
                        ? Value.UNKNOWN
                        : Long.valueOf(act.subject().bytes());
            case MANTISSA_BITS -> mantissaBits(act.subject().measurement());
            case ADDRESS -> endpoint != null && act.subject().isCall() ? Canonical.address(endpoint.identity()) : null;
            case SERVER, TOOL, VERB, DTYPE, SHAPE, TENSOR, FORMAT, LOGPROBS -> attribute(act.subject());
            default -> of(act.intent().circumstances());
        };
    }

    private @Nullable Object of(Circumstances given) {
        Chain chain = given.chain();
        return switch (this) {
            case RUNTIME -> given.get(Naming.RUNTIME);
            case DATA_CLASS -> given.get(Naming.DATA_CLASS);
            case LABELS -> given.labels();
            case USER -> given.user() == null ? null : given.user().name();
            case TASK -> chain == null ? null : chain.task();
            case AGENTS -> chain == null ? null : chain.agents();
            case DELEGATION_DEPTH -> chain == null ? null : Long.valueOf(chain.depth());
            case ATTESTED_DEVICES -> attested(given, Appraisal.Gpu::id);
            case GPU_MODELS -> attested(given, Appraisal.Gpu::model);
            case GPU_DRIVERS -> attested(given, Appraisal.Gpu::driver);
            case GPU_VBIOS -> attested(given, Appraisal.Gpu::vbios);
            default -> given.get(Listing.valueOf(name()));
        };
    }

    private static @Nullable List<String> attested(Circumstances given, Function<Appraisal.Gpu, String> trait) {
        if (given.attestations().isEmpty()) {
            return null;
        }
        return given.attestations().stream()
                .flatMap(
                        each -> each instanceof Appraisal.Approved approved ? approved.gpus().stream() : Stream.empty())
                .map(trait)
                .distinct()
                .sorted()
                .toList();
    }

    private static @Nullable Object mantissaBits(@Nullable Measurement measurement) {
        if (measurement == null) {
            return Value.UNKNOWN;
        }
        return measurement.hasPrecision() ? Long.valueOf(measurement.mantissaBits()) : null;
    }

    private @Nullable Object attribute(Subject subject) {
        return switch (subject.attributes().get(key)) {
            case null -> null;
            case Value.Text(String text) when this == VERB -> Canonical.verb(subject.consequence(), text);
            case Value.Text(String text) when type == Type.TEXT -> Canonical.name(text);
            case Value.Whole(long number) when type == Type.WHOLE -> number;
            case Value.Wholes wholes when type == Type.WHOLES -> wholes.numbers();
            default -> Value.UNKNOWN;
        };
    }

    /** Tells whether the act has no such value by its nature, as an MCP request that calls no tool has no tool. */
    public boolean isForeignTo(Descriptor act) {
        return this == TOOL
                && act.subject().consequence().equals(MCP_CALL)
                && VERB.of(act) instanceof String method
                && !method.equals(TOOL_CALL);
    }

    /** Tells whether this field of the act is the path of an executable. */
    boolean isProgramOf(Descriptor act) {
        return this == TOOL && act.subject().consequence().equals(SHELL_EXEC);
    }

    /** Says, as a clause, why an act gives no value for this field. */
    public String lack(Descriptor act) {
        return of(act) == null ? "the act has no " + key : "the act's " + key + " is unknown";
    }
}
