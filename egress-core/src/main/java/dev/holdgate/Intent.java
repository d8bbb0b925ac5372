package dev.holdgate;

import static java.util.Objects.requireNonNull;

import dev.holdgate.data.Circumstances;
import dev.holdgate.data.Internal;
import dev.holdgate.data.Labels;
import dev.holdgate.data.Listing;
import dev.holdgate.data.Names;
import dev.holdgate.data.Naming;
import dev.holdgate.data.User;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an output is to go, why, and for whom: what the host asserts about an act.
 *
 * <p>Nothing has a default. A value that is not set is absent, and a rule that needs it denies. Names are put in
 * Unicode's form NFC, are then compared exactly, letter case included, and are written to the evidence log. One that is
 * empty, has a space at either end, or has a control or invisible character is an {@link IllegalArgumentException}.
 * Each is at most 1,024 characters, and a set of them has at most 1,000. Instances are immutable and can be shared.
 */
public final class Intent {
    private final String destination;
    private final @Nullable String purpose;
    private final @Nullable String model;
    private final @Nullable String tenant;
    private final Circumstances circumstances;
    private final @Nullable Destination own;

    private Intent(
            String destination,
            @Nullable String purpose,
            @Nullable String model,
            @Nullable String tenant,
            Circumstances circumstances,
            @Nullable Destination own) {
        this.destination = destination;
        this.purpose = purpose;
        this.model = model;
        this.tenant = tenant;
        this.circumstances = circumstances;
        this.own = own;
    }

    /** Returns an intent to release to the destination that the policy declares under this name. */
    public static Intent to(String destination) {
        return new Intent(Names.name("destination", destination), null, null, null, Circumstances.NONE, null);
    }

    /** Returns the name of the destination. */
    public String destination() {
        return destination;
    }

    /**
     * Returns a copy that brings its destination with it, such as the buffer of one response. The policy must declare
     * the name with the type {@code caller}.
     */
    public Intent into(Destination own) {
        return new Intent(destination, purpose, model, tenant, circumstances, requireNonNull(own, "destination"));
    }

    /** Returns a copy that says what the output is for. */
    public Intent purpose(String purpose) {
        return new Intent(destination, Names.name("purpose", purpose), model, tenant, circumstances, own);
    }

    /** Returns what the output is for. */
    public Optional<String> purpose() {
        return Optional.ofNullable(purpose);
    }

    /** Returns a copy that names the model that made the output. */
    public Intent model(String model) {
        return new Intent(destination, purpose, Names.name("model", model), tenant, circumstances, own);
    }

    /** Returns the model that made the output. */
    public Optional<String> model() {
        return Optional.ofNullable(model);
    }

    /** Returns a copy that names the tenant whose limits and budgets the act counts against. */
    public Intent tenant(String tenant) {
        return new Intent(destination, purpose, model, Names.name("tenant", tenant), circumstances, own);
    }

    /** Returns the tenant. */
    public Optional<String> tenant() {
        return Optional.ofNullable(tenant);
    }

    /**
     * Returns a copy with a label, such as {@code tier} and {@code free}, which a rule's {@code labels} can select. It
     * replaces any earlier value of that key. An intent has at most 32 labels.
     *
     * @param key at most 63 ASCII letters, digits, {@code _}, {@code -}, {@code .} and {@code /}
     * @param value at most 256 characters
     */
    public Intent label(String key, String value) {
        return with(circumstances.withLabel(key, Names.name("label '" + Labels.key(key) + "'", value)));
    }

    /** Returns the labels, which cannot be changed. */
    public Map<String, String> labels() {
        return circumstances.labels();
    }

    /**
     * Returns a copy that names the request that the act serves, so that an auditor can join that request's acts. No rule
     * reads it.
     *
     * @param id at most 256 characters
     */
    public Intent request(String id) {
        return with(circumstances.withRequest(Names.name("request ID", id)));
    }

    /** Returns the ID of the request that the act serves. */
    public Optional<String> request() {
        return Optional.ofNullable(circumstances.request());
    }

    /** Returns a copy that names the agent that asked for the act. */
    public Intent agent(String agent) {
        return with(Naming.AGENT, agent);
    }

    /** Returns the agent that asked for the act. */
    public Optional<String> agent() {
        return Optional.ofNullable(circumstances.get(Naming.AGENT));
    }

    /** Returns a copy that names what ran the model, such as an inference server and its version. */
    public Intent runtime(String runtime) {
        return with(Naming.RUNTIME, runtime);
    }

    /** Returns a copy that names the most sensitive class of data that went into the output. */
    public Intent dataClass(String dataClass) {
        return with(Naming.DATA_CLASS, dataClass);
    }

    /** Returns a copy that is denied with EF-021, whatever the rules, unless its destination is in one of these. */
    public Intent residency(Collection<String> jurisdictions) {
        return with(Listing.RESIDENCY, jurisdictions);
    }

    /** Returns a copy that lists everywhere the model's instructions came from, such as {@code system} and {@code user}. */
    public Intent instructionSources(Collection<String> sources) {
        return with(Listing.INSTRUCTION_SOURCES, sources);
    }

    /** Returns a copy that lists everywhere that content was retrieved from. An empty list says that none was. */
    public Intent retrievalSources(Collection<String> sources) {
        return with(Listing.RETRIEVAL_SOURCES, sources);
    }

    /** Returns a copy that lists every memory that was read. An empty list says that none was. */
    public Intent memorySources(Collection<String> sources) {
        return with(Listing.MEMORY_SOURCES, sources);
    }

    /**
     * Returns a copy that is made on a user's authority. Once its release is asked for, the callback is called on a
     * worker thread, and unless it returns true within the deadline the act is denied with EF-060. At the deadline it is
     * interrupted. Several threads may call it at once, and acts that are released together may share a call.
     *
     * @param deadline at most one minute
     */
    public Intent user(String user, Duration deadline, Callable<Boolean> stillAuthorised) {
        return with(circumstances.with(new User(Names.name("user", user), deadline, stillAuthorised)));
    }

    /**
     * Returns a copy that is part of a delegated task, and whose agent is the delegation's.
     *
     * @throws IllegalArgumentException if it names another agent
     */
    public Intent delegation(Delegation delegation) {
        return with(circumstances.with(delegation.chain));
    }

    /** Returns a copy that lists every GPU that took part in the computation, on any machine, by its UEID. */
    public Intent devices(Collection<String> ueids) {
        return with(Listing.DEVICES, ueids);
    }

    /** Returns a copy that is denied with EF-050 unless these are valid, and between them approve all its {@link #devices}. */
    public Intent attestation(Attestation... attestations) {
        return with(circumstances.with(
                Stream.of(attestations).map(Attestation::appraisal).toList()));
    }

    /** Returns the agent, and all that is set after it above. It is for Holdgate alone, and may change in any release. */
    @Internal
    public Circumstances circumstances() {
        return circumstances;
    }

    /** Returns what {@link #into} was given. It is for Holdgate alone, and may change in any release. */
    @Internal
    public @Nullable Destination ownDestination() {
        return own;
    }

    /** Returns an intent with its names as they were stored. It is for Holdgate alone, and may change in any release. */
    @Internal
    public static Intent recorded(
            String destination,
            @Nullable String purpose,
            @Nullable String model,
            @Nullable String tenant,
            Circumstances circumstances) {
        return new Intent(destination, purpose, model, tenant, circumstances, null);
    }

    /** Sets one name. It is for Holdgate alone, and may change in any release. */
    @Internal
    public Intent with(Naming naming, String name) {
        return with(circumstances.with(naming, Names.name(naming.key(), name)));
    }

    /** Sets one list of names. It is for Holdgate alone, and may change in any release. */
    @Internal
    public Intent with(Listing listing, Collection<String> names) {
        return with(circumstances.with(listing, Names.names(listing.key(), names)));
    }

    private Intent with(Circumstances next) {
        return new Intent(destination, purpose, model, tenant, next, own);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Intent that
                && destination.equals(that.destination)
                && Objects.equals(purpose, that.purpose)
                && Objects.equals(model, that.model)
                && Objects.equals(tenant, that.tenant)
                && circumstances.equals(that.circumstances)
                && Objects.equals(own, that.own);
    }

    @Override
    public int hashCode() {
        return Objects.hash(destination, purpose, model, tenant, circumstances, own);
    }

    @Override
    public String toString() {
        return "Intent[to=%s, purpose=%s, model=%s, tenant=%s, agent=%s]"
                .formatted(destination, purpose, model, tenant, circumstances.get(Naming.AGENT));
    }
}
