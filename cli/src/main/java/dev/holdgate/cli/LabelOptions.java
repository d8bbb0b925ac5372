package dev.holdgate.cli;

import dev.holdgate.Intent;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give an act labels and a request ID. */
final class LabelOptions {
    @Option(names = "--label", paramLabel = "K=V", description = "A label, such as tier=free. Can be repeated.")
    private List<String> labels = new ArrayList<>();

    @Option(names = "--request", paramLabel = "ID", description = "The ID of the request that the act serves.")
    private @Nullable String request;

    Intent addTo(Intent given) {
        return Failure.onBadInput(() -> addAll(request == null ? given : given.request(request), labels));
    }

    static Intent addAll(Intent given, List<String> labels) {
        Intent intent = given;
        for (String label : labels) {
            intent = add(intent, label);
        }
        return intent;
    }

    private static Intent add(Intent intent, String label) {
        int equals = label.indexOf('=');
        if (equals < 0) {
            throw new IllegalArgumentException("--label takes KEY=VALUE, such as tier=free, not " + Words.quote(label));
        }
        if (label.matches("(?s)[^=]*=.*,\\s*[\\w./-]+=.*")) {
            throw new IllegalArgumentException("give each label a --label of its own, and not " + Words.quote(label));
        }
        String key = label.substring(0, equals);
        if (intent.labels().containsKey(key)) {
            throw new IllegalArgumentException("the label '" + key + "' is given twice");
        }
        return intent.label(key, label.substring(equals + 1));
    }
}
