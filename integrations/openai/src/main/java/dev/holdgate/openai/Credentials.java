package dev.holdgate.openai;

import java.security.cert.X509Certificate;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a client presented to show who it is. Its {@code toString} shows none of it. */
public final class Credentials {
    private static final String SCHEME = "Bearer ";

    private final @Nullable String authorization;
    private final @Nullable X509Certificate certificate;

    Credentials(@Nullable String authorization, @Nullable X509Certificate certificate) {
        this.authorization = authorization;
        this.certificate = certificate;
    }

    /** Returns its certificate, if it gave one. The TLS handshake has checked that the server trusts it. */
    public Optional<X509Certificate> certificate() {
        return Optional.ofNullable(certificate);
    }

    /** Returns the token of its {@code Authorization: Bearer} header, which is where OpenAI's clients put an API key. */
    public Optional<String> bearerToken() {
        return Optional.ofNullable(authorization)
                .filter(header -> header.regionMatches(true, 0, SCHEME, 0, SCHEME.length()))
                .map(header -> header.substring(SCHEME.length()).strip());
    }
}
