package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.authority.Claims;
import dev.holdgate.format.authority.RunKey;
import dev.holdgate.format.authority.Scope;
import dev.holdgate.format.authority.Trust;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.platform.Clock;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.ProtectedState;
import java.util.Objects;
import java.util.UUID;

/**
 * Matches authority to the act that the sink observes, and consumes it. It reads the epochs, the revocations and the
 * evidence from the protected state, and takes nothing on the PED's word. Only the ring calls it.
 */
public final class Verifier {
    /** One mebibyte of bits: authority may wait while eight million later ones are consumed. */
    static final int REPLAY_WINDOW_NONCES = 1 << 23;

    private final Trust trust;
    private final UUID run;
    private final ProtectedState state;
    private final Clock clock;
    private final ReplayWindow window = new ReplayWindow(REPLAY_WINDOW_NONCES);
    private final CborWriter encoding = new CborWriter();
    private final Sha256 sha256 = new Sha256();

    public Verifier(Trust trust, UUID run, ProtectedState state, Clock clock) {
        this.trust = trust;
        this.run = run;
        this.state = state;
        this.clock = clock;
    }

    public Consumption consume(Descriptor observed, long holder, ContentRules content, byte[] authority)
            throws Refusal {
        Claims claims = trust.open(authority, observed);
        if (!claims.sink().equals(state.sinkId()) || !claims.run().equals(run)) {
            throw RunKey.forAnotherSink();
        }
        boolean sameAct = isDigestOf(observed, claims.act());
        requireUnused(claims.nonce(), sameAct);
        Check.UNEXPIRED.require(clock.nanos() - claims.expiryNanos() < 0);
        claims.epochs().requireCurrent(state.epochs());
        state.requireNotRevoked(observed);

        requireWithin(claims.scope(), observed, sameAct);
        // Only text is screened, so no other act may have authority that names content rules.
        Check.CONTENT.require(
                Objects.equals(claims.scope().content(), observed.subject().holdsText() ? content.digest() : null));
        Check.SAME_ACT.require(sameAct);
        Check.HOLDER.require(claims.holder() == holder);
        Evidence evidence = evidenceFor(claims, observed);

        window.consume(claims.nonce());
        return new Consumption(evidence, claims.scope().maxMantissaBits(), content, state.consume(observed.id()));
    }

    private boolean isDigestOf(Descriptor observed, Digest claimed) {
        DescriptorCodec.write(encoding.reset(), observed);
        return sha256.matches(encoding.buffer(), encoding.size(), claimed);
    }

    private void requireUnused(long nonce, boolean sameAct) throws Refusal {
        ReplayWindow.Status status = window.status(nonce);
        Check.FRESH_NONCE.require(status != ReplayWindow.Status.FORGOTTEN);
        (sameAct ? Check.UNUSED : Check.NOT_REPLAYED).require(status == ReplayWindow.Status.FRESH);
    }

    private static void requireWithin(Scope permitted, Descriptor observed, boolean sameAct) throws Refusal {
        Check.KNOWN.require(observed.endpoint() != null && observed.subject().measurement() != null);
        Endpoint endpoint = requireNonNull(observed.endpoint());
        Check.CLASS.require(observed.subject().consequence().equals(permitted.consequence()));
        Check.DESTINATION.require(endpoint.identity().equals(permitted.destination()));
        Check.JURISDICTION.require(Objects.equals(endpoint.jurisdiction(), permitted.jurisdiction()));
        Check.PURPOSE.require(Objects.equals(observed.intent().purpose().orElse(null), permitted.purpose()));
        // Check the digest before the size, so that changed arguments are reported as a different act.
        Check.SAME_ACT.require(sameAct || !observed.subject().isCall());
        Check.SIZE.require(observed.subject().bytes() <= permitted.maxBytes());
        Check.PRECISION.require(
                isWithin(requireNonNull(observed.subject().measurement()), permitted.maxMantissaBits()));
    }

    /** A precision that is not measured meets no limit. */
    static boolean isWithin(Measurement measurement, int maxMantissaBits) {
        return maxMantissaBits == Scope.ANY_PRECISION
                || (measurement.hasPrecision() && measurement.mantissaBits() <= maxMantissaBits);
    }

    private Evidence evidenceFor(Claims claims, Descriptor observed) throws Refusal {
        Evidence evidence = state.evidence(observed.id());
        Check.EVIDENCE.require(evidence != null
                && evidence.index() == claims.evidence()
                && evidence.act().equals(claims.act())
                && evidence.epochs().equals(claims.epochs()));
        return requireNonNull(evidence);
    }

    /** What is left of authority once it is spent, and how many records must be synced before its effect. */
    public record Consumption(Evidence evidence, int maxMantissaBits, ContentRules content, long syncedRecords) {}
}
