import static org.junit.jupiter.api.Assertions.*;

import dev.holdgate.*;
import dev.holdgate.junit.HoldgateExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RefundsTest {
    @RegisterExtension
    final HoldgateExtension holdgate = HoldgateExtension.withPolicy("""
            version: 1
            rules:
              - name: small-refunds
                effect: allow
                class: TOOL_INVOKE
                tool: refund
                when: args.amount <= 100
            """);

    String refund(String arguments) {
        return holdgate.egress().invoke("refund", arguments, Intent.to("tools").tenant("acme"), approved -> "done");
    }

    @Test
    void onlySmallRefundsAreMade() {
        assertEquals("done", refund("{\"amount\":100}"));
        assertThrows(NotReleasedException.class, () -> refund("{\"amount\":5000}"));

        holdgate.acts().ofTenant("acme").assertReleased(1).assertDeniedBy(1, "small-refunds");
    }
}
