package dev.holdgate.ped.internal.policy.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's policy, and what it remembers of those before it.
 *
 * <p>Policies are told apart by {@link Policy#document}, which is the same on every node and in every release. The files
 * that a policy names have a history of their own, so that fresh keys beside an old policy do not make that a new one.
 *
 * @param digest the fleet's digest of its policy, or null if it has had none
 * @param current null if the policy was adopted by release 0.1.0, which stored only the digest
 * @param earlier the documents that it has left, or the digests of those from that release, oldest first
 * @param earlierFiles the versions of named files that it has left
 */
record PolicyHistory(
        @Nullable Digest digest, @Nullable Current current, List<Digest> earlier, List<Digest> earlierFiles) {
    static final int MAX_REMEMBERED = 10_000;
    private static final int VERSION = 1;

    record Current(Digest document, PolicyText text) {}

    /** Returns whether a policy is the fleet's, apart from comments and layout. */
    boolean holds(Policy policy) {
        return hasDocumentOf(policy)
                && current != null
                && current.text.files().equals(policy.text().files());
    }

    private boolean hasDocumentOf(Policy policy) {
        return current != null && current.document.equals(policy.document());
    }

    boolean hasLeft(Policy policy) {
        if (hasDocumentOf(policy)) {
            return filesOf(policy.text()).stream().anyMatch(earlierFiles::contains);
        }
        return !policy.digest().equals(digest)
                && (earlier.contains(policy.document()) || earlier.contains(policy.digest()));
    }

    /** Returns this history, having learnt of policies that came before it was kept. */
    PolicyHistory after(Collection<Digest> policies) {
        return new PolicyHistory(digest, current, remember(List.copyOf(policies), earlier, List.of()), earlierFiles);
    }

    /** Returns the history once a policy is in force under a digest. */
    PolicyHistory then(Policy policy, Digest next) {
        Digest left = current != null ? current.document : digest;
        return new PolicyHistory(
                next,
                new Current(policy.document(), policy.text()),
                remember(earlier, left == null ? List.of() : List.of(left), List.of(policy.document())),
                remember(earlierFiles, current == null ? List.of() : filesOf(current.text), filesOf(policy.text())));
    }

    private static List<Digest> remember(List<Digest> known, List<Digest> left, List<Digest> inForce) {
        Set<Digest> all = new LinkedHashSet<>(known);
        all.addAll(left);
        inForce.forEach(all::remove);
        return all.stream().skip(Math.max(0, all.size() - MAX_REMEMBERED)).toList();
    }

    private static List<Digest> filesOf(PolicyText text) {
        return text.files().entrySet().stream()
                .map(file ->
                        Digest.of(Sha256.newEngine().digest((file.getKey() + '\0' + file.getValue()).getBytes(UTF_8))))
                .toList();
    }

    /** Returns the CBOR {@code [1, digest, document, text: bstr, [* earlier], [* earlier file]]}. */
    byte[] encode() {
        CborWriter out = new CborWriter().array(6).integer(VERSION);
        out.bytes(requireNonNull(digest).toBytes())
                .bytes(requireNonNull(current).document.toBytes());
        out.bytes(current.text.encode());
        for (List<Digest> digests : List.of(earlier, earlierFiles)) {
            out.array(digests.size());
            digests.forEach(each -> out.bytes(each.toBytes()));
        }
        return out.toBytes();
    }

    /** Reads what a fleet has stored, if anything. A node of release 0.1.0 may have changed the digest since. */
    static PolicyHistory decode(@Nullable Digest digest, byte @Nullable [] stored) {
        if (stored == null) {
            return new PolicyHistory(digest, null, List.of(), List.of());
        }
        try {
            CborReader in = new CborReader(stored);
            in.array();
            long version = in.integer();
            if (version != VERSION) {
                throw new MalformedCborException("it has version " + version + ", which needs a later release");
            }
            boolean isCurrent = digest(in).equals(digest);
            Current current = new Current(digest(in), PolicyText.decode(in.bytes()));
            List<Digest> earlier = digests(in);
            return isCurrent
                    ? new PolicyHistory(digest, current, earlier, digests(in))
                    : new PolicyHistory(
                            digest, null, remember(earlier, List.of(current.document), List.of()), List.of());
        } catch (MalformedCborException e) {
            throw new StateException(
                    StateException.Kind.DAMAGED,
                    "the policy in the fleet's database cannot be read: " + e.getMessage(),
                    e);
        }
    }

    private static List<Digest> digests(CborReader in) throws MalformedCborException {
        List<Digest> all = new ArrayList<>();
        for (int left = in.array(); left > 0; left--) {
            all.add(digest(in));
        }
        return all;
    }

    private static Digest digest(CborReader in) throws MalformedCborException {
        return Digest.of(in.bytes(Digest.BYTES));
    }
}
