package dev.holdgate.ped.internal.policy.attestation;

import com.nimbusds.jose.util.JSONArrayUtils;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.holdgate.format.Utf8Text;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.text.ParseException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A detached EAT bundle (RFC 9711), none of it verified yet: {@code [["JWT", overall], {"GPU-0": token, ...}]}.
 *
 * @param devices each device's token, by the label under which the overall token has its digest
 */
record Bundle(String overall, SortedMap<String, String> devices) {
    static final int MAX_DEVICES = 128;

    /** Takes the bundle alone, or within what {@code nvattest} prints or the Python SDK returns. */
    static Bundle parse(String text) throws RejectedException {
        String json = Utf8Text.withoutByteOrderMark(text).strip();
        try {
            return of(json.startsWith("{") ? wrapped(JSONObjectUtils.parse(json)) : list(json));
        } catch (ParseException e) {
            throw new RejectedException("the bundle is not a JSON array or object, or has a key twice");
        }
    }

    /** Where NVIDIA's service or its tool has made no tokens, it gives an unsigned message in their place. */
    private static @Nullable Object wrapped(Map<String, Object> output) throws RejectedException {
        Object bundle = output.get("detached_eat");
        if (!(bundle instanceof List<?> parts && !parts.isEmpty())
                && output.getOrDefault("result_message", output.get("message")) instanceof String message) {
            throw new RejectedException(
                    "the verifier gave no tokens, and said: " + Words.visible(message, TokenCheck.MAX_REASON_CHARS));
        }
        return bundle;
    }

    private static @Nullable Object list(String json) throws ParseException {
        List<Object> list = JSONArrayUtils.parse(json);
        return list != null
                        && list.size() == 2
                        && list.get(1) instanceof Map<?, ?> wrapped
                        && wrapped.containsKey("REMOTE_GPU_CLAIMS")
                ? wrapped.get("REMOTE_GPU_CLAIMS")
                : list;
    }

    private static Bundle of(@Nullable Object json) throws RejectedException {
        if (!(json instanceof List<?> parts
                && parts.size() == 2
                && parts.get(0) instanceof List<?> head
                && head.size() == 2
                && "JWT".equals(head.get(0))
                && head.get(1) instanceof String overall
                && parts.get(1) instanceof Map<?, ?> tokens)) {
            throw misshapen();
        }
        if (tokens.isEmpty() || tokens.size() > MAX_DEVICES) {
            throw new RejectedException("the bundle has " + tokens.size() + " devices, not 1 to " + MAX_DEVICES);
        }
        SortedMap<String, String> devices = new TreeMap<>();
        for (Map.Entry<?, ?> entry : tokens.entrySet()) {
            if (!(entry.getKey() instanceof String label && entry.getValue() instanceof String token)) {
                throw misshapen();
            }
            devices.put(label, token);
        }
        return new Bundle(overall, devices);
    }

    private static RejectedException misshapen() {
        return new RejectedException("the bundle does not have the form [[\"JWT\", token], {\"GPU-0\": token}]");
    }
}
