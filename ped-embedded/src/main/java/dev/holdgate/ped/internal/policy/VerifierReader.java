package dev.holdgate.ped.internal.policy;

import dev.holdgate.ped.internal.policy.attestation.Keys;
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

/** Reads {@code verifier}, and the file of keys that it names. */
final class VerifierReader {
    private static final List<String> KEYS = List.of("issuer", "keys", "max_age");
    private static final Duration DEFAULT_MAX_AGE = Duration.ofHours(1);
    private static final int MAX_KEY_FILE_BYTES = 1 << 20;

    private VerifierReader() {}

    static TrustedVerifier read(Item item, NamedFiles files) throws InvalidException {
        Mapping verifier = item.mapping(KEYS);
        Optional<String> issuer = verifier.required("issuer", "it is the 'iss' of the tokens", Item::name);
        Optional<Keys> keys =
                verifier.required("keys", "it names a file with the issuer's JWK Set", file -> keys(file, files));
        Duration maxAge = verifier.optional("max_age", Quantities::window).orElse(DEFAULT_MAX_AGE);
        return new TrustedVerifier(issuer.orElseThrow(item::abandon), keys.orElseThrow(item::abandon), maxAge);
    }

    private static Keys keys(Item item, NamedFiles files) throws InvalidException {
        String file = "the file " + Words.quote(item.text());
        if (item.text().contains("://")) {
            throw item.invalid("'keys' names a file, since Holdgate fetches nothing; save the keys beside the policy");
        }
        try {
            return Keys.parse(files.read(Path.of(item.text()), MAX_KEY_FILE_BYTES));
        } catch (InvalidPathException e) {
            throw item.invalid(file + " cannot be read: " + e.getReason());
        } catch (UnreadableException | ParseException e) {
            throw item.invalid(file + " " + e.getMessage());
        }
    }
}
