package dev.holdgate.data;

import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of an intent that most acts leave out. All of those share {@link #NONE}, so it costs them nothing.
 *
 * @param listings each sorted, with no name twice
 * @param attestations one for each machine of the computation
 */
public record Circumstances(
        Map<Naming, String> names,
        Map<Listing, List<String>> listings,
        @Nullable User user,
        @Nullable Chain chain,
        List<Appraisal> attestations,
        SortedMap<String, String> labels,
        @Nullable String request) {
    public static final Circumstances NONE =
            new Circumstances(Map.of(), Map.of(), null, null, List.of(), Labels.NONE, null);

    public Circumstances {
        names = Map.copyOf(names);
        listings = Map.copyOf(listings);
        attestations = List.copyOf(attestations);
        Names.requireFew("attestations", attestations);
        String agent = names.get(Naming.AGENT);
        if (chain != null && !chain.agent().equals(agent)) {
            throw new IllegalArgumentException(
                    "the agent is '" + agent + "', but the delegation is to '" + chain.agent() + "'");
        }
    }

    /** Tells at a glance that there is nothing here. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isNone() {
        return this == NONE;
    }

    public @Nullable String get(Naming naming) {
        return names.get(naming);
    }

    public @Nullable List<String> get(Listing listing) {
        return listings.get(listing);
    }

    public Circumstances with(Naming naming, String name) {
        Map<Naming, String> next = new EnumMap<>(Naming.class);
        next.putAll(names);
        next.put(naming, Names.checked(naming.key(), name));
        return new Circumstances(next, listings, user, chain, attestations, labels, request);
    }

    public Circumstances with(Listing listing, Collection<String> listed) {
        Map<Listing, List<String>> next = new EnumMap<>(Listing.class);
        next.putAll(listings);
        next.put(listing, Names.sorted(listing.key(), listed));
        return new Circumstances(names, next, user, chain, attestations, labels, request);
    }

    public Circumstances with(User next) {
        return new Circumstances(names, listings, next, chain, attestations, labels, request);
    }

    /** Names the chain's last agent as the act's, unless one is named already. */
    public Circumstances with(Chain next) {
        Circumstances named = get(Naming.AGENT) == null ? with(Naming.AGENT, next.agent()) : this;
        return new Circumstances(named.names, listings, user, next, attestations, labels, request);
    }

    public Circumstances with(List<Appraisal> next) {
        return new Circumstances(names, listings, user, chain, next, labels, request);
    }

    public Circumstances withLabel(String key, String value) {
        return new Circumstances(names, listings, user, chain, attestations, Labels.with(labels, key, value), request);
    }

    public Circumstances withRequest(String id) {
        return new Circumstances(names, listings, user, chain, attestations, labels, Labels.value("request ID", id));
    }
}
