package dev.holdgate.ped.internal.policy.proof;

import dev.holdgate.internal.act.Canonical;
import dev.holdgate.internal.act.ConsequenceClass;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.wording.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The verbs that acts have. HTTP and MCP can be extended, so there only a near miss is taken for a slip. */
final class Verbs {
    private static final List<String> HTTP =
            List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE");
    private static final List<String> MCP = List.of(
            Field.TOOL_CALL,
            "resources/read",
            "resources/subscribe",
            "resources/unsubscribe",
            "prompts/get",
            "completion/complete",
            "sampling/createMessage",
            "elicitation/create",
            "roots/list",
            "subscriptions/listen",
            "tasks/cancel",
            "tasks/get",
            "tasks/update");
    private static final List<String> BROWSER = List.of(
            "navigate",
            "back",
            "forward",
            "refresh",
            "click",
            "type",
            "clear",
            "submit",
            "upload",
            "script",
            "cookie",
            "window",
            "accept",
            "dismiss");
    private static final List<String> MEMORY = List.of("write", "delete", "schema", "notify");

    private Verbs() {}

    /** Says why no act of these classes has the verb, if none does. */
    static Optional<String> slip(String written, Set<ConsequenceClass> classes) {
        List<String> known = new ArrayList<>();
        for (ConsequenceClass kind : classes) {
            String verb = Canonical.verb(kind, written);
            List<String> usual = switch (kind) {
                case DATA_EXPORT, PAYMENT -> HTTP;
                case MCP_CALL -> MCP;
                case COMPUTER_USE -> BROWSER;
                case MEMORY_WRITE -> MEMORY;
                default -> List.of();
            };
            boolean extension = switch (kind) {
                case DATA_EXPORT, PAYMENT -> verb.matches("[A-Z-]+");
                case MCP_CALL -> verb.contains("/") && !verb.contains("*");
                default -> false;
            };
            if (usual.contains(verb) || (extension && !Spelling.isSlip(verb, usual))) {
                return Optional.empty();
            }
            known.addAll(usual);
        }
        return known.isEmpty() ? Optional.empty() : Optional.of("no act has that; " + Spelling.hint(written, known));
    }
}
