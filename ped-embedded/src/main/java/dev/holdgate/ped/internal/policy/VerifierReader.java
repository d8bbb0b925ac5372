package dev.holdgate.ped.internal.policy;

import dev.holdgate.ped.internal.policy.attestation.Certificates;
import dev.holdgate.ped.internal.policy.attestation.KeySource;
import dev.holdgate.ped.internal.policy.attestation.Keys;
import dev.holdgate.ped.internal.policy.attestation.PublishedKeys;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import dev.holdgate.ped.internal.policy.source.NamedFiles;
import dev.holdgate.ped.internal.policy.source.UnreadableException;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import dev.holdgate.ped.internal.policy.yaml.Quantities;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Reads {@code verifier}, and the files that it names. */
final class VerifierReader {
    private static final List<String> KEYS = List.of("issuer", "keys", "ca", "max_age");
    private static final Duration DEFAULT_MAX_AGE = Duration.ofHours(1);

    private VerifierReader() {}

    static TrustedVerifier read(Item item, NamedFiles files) throws InvalidException {
        Mapping verifier = item.mapping(KEYS);
        Optional<String> issuer = verifier.required("issuer", "it is the 'iss' of the tokens", Item::name);
        Certificates authorities = verifier.optional("ca", file -> parse(file, files, Certificates::parse))
                .orElse(Certificates.NONE);
        Optional<KeySource> keys = verifier.required(
                "keys",
                "it is the URL of the issuer's JWK Set, or a file with it",
                place -> keys(place, files, authorities));
        Duration maxAge = verifier.optional("max_age", Quantities::window).orElse(DEFAULT_MAX_AGE);
        return new TrustedVerifier(
                issuer.orElseThrow(item::abandon), keys.orElseThrow(item::abandon), authorities, maxAge);
    }

    private static KeySource keys(Item item, NamedFiles files, Certificates authorities) throws InvalidException {
        if (!item.text().contains("://")) {
            return parse(item, files, json -> Keys.parse(json, authorities));
        }
        try {
            return PublishedKeys.at(item.text(), authorities);
        } catch (ParseException e) {
            throw item.invalid("'keys' " + e.getMessage());
        }
    }

    private interface Parser<T> {
        T parse(String text) throws ParseException;
    }

    private static <T> T parse(Item item, NamedFiles files, Parser<T> parser) throws InvalidException {
        String file = "the file " + Words.quote(item.text());
        try {
            return parser.parse(files.read(Path.of(item.text()), Keys.MAX_BYTES));
        } catch (InvalidPathException e) {
            throw item.invalid(file + " cannot be read: " + e.getReason());
        } catch (UnreadableException | ParseException e) {
            throw item.invalid(file + " " + e.getMessage());
        }
    }
}
