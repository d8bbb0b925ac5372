package dev.holdgate.ped.internal.policy.attestation;

import com.nimbusds.jose.util.DefaultResourceRetriever;
import dev.holdgate.data.Canonical;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.platform.Clock;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.text.ParseException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The keys that a verifier publishes at a URL. They are fetched when a token needs them, and never to load a policy. */
public final class PublishedKeys implements KeySource {
    /** A key that the verifier has withdrawn signs nothing new after so long. */
    private static final Duration REFRESH = Duration.ofMinutes(15);

    /** While the verifier does not answer, its last keys serve for so long. */
    private static final Duration MAX_AGE = Duration.ofDays(2);

    /** So that tokens with unknown keys cannot flood the verifier. */
    private static final Duration MIN_INTERVAL = Duration.ofSeconds(5);

    private static final int TIMEOUT_MILLIS = 5000;

    private final URI url;
    private final Certificates certificates;
    private volatile @Nullable Fetched last;
    private @Nullable Long triedNanos;
    private @Nullable String failure;

    private record Fetched(Keys keys, long nanos) {
        boolean isYoungerThan(Duration age, Clock clock) {
            return clock.nanos() - nanos < age.toNanos();
        }
    }

    private PublishedKeys(URI url, Certificates certificates) {
        this.url = url;
        this.certificates = certificates;
    }

    /** The exception's message is a clause that follows the URL's name. */
    @SuppressWarnings("UnusedException") // Its reason is all that it has.
    public static PublishedKeys at(String text, Certificates certificates) throws ParseException {
        URI url;
        try {
            url = new URI(text);
        } catch (URISyntaxException e) {
            throw new ParseException("is not a valid URL: " + e.getReason(), 0);
        }
        boolean local = url.getHost() != null && Canonical.isLoopback(url.getHost());
        boolean secure = "https".equals(url.getScheme()) || (local && "http".equals(url.getScheme()));
        if (url.getHost() == null || url.getUserInfo() != null || !secure) {
            throw new ParseException("must be a file, or an https URL with no user name or password", 0);
        }
        return new PublishedKeys(url, certificates);
    }

    @Override
    public @Nullable Keys known() {
        Fetched fetched = last;
        return fetched == null ? null : fetched.keys;
    }

    synchronized void inherit(PublishedKeys earlier) {
        if (last == null && url.equals(earlier.url)) {
            last = earlier.last;
        }
    }

    /** Returns keys for a token, having fetched them again if they are old or lack the one that it names. */
    Keys forToken(String compact, Clock clock) throws RejectedException {
        Fetched fetched = last;
        return fetched != null && fetched.isYoungerThan(REFRESH, clock) && fetched.keys.hasKeyOf(compact)
                ? fetched.keys
                : refresh(compact, clock);
    }

    private synchronized Keys refresh(String compact, Clock clock) throws RejectedException {
        if (triedNanos == null || clock.nanos() - triedNanos >= MIN_INTERVAL.toNanos()) {
            failure = fetch(clock);
            triedNanos = clock.nanos();
        }
        Fetched fetched = last;
        if (fetched == null
                || !fetched.isYoungerThan(MAX_AGE, clock)
                || (failure != null && !fetched.keys.hasKeyOf(compact))) {
            throw new RejectedException("the verifier's keys cannot be had: " + url + " " + failure);
        }
        return fetched.keys;
    }

    /** Returns a clause that says why it failed, or null. */
    private @Nullable String fetch(Clock clock) {
        try {
            String json = new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, Keys.MAX_BYTES)
                    .retrieveResource(url.toURL())
                    .getContent();
            last = new Fetched(Keys.parse(json, certificates), clock.nanos());
            return null;
        } catch (IOException e) {
            return "cannot be fetched: " + Words.visible(e.toString(), 200);
        } catch (ParseException e) {
            return e.getMessage();
        }
    }
}
