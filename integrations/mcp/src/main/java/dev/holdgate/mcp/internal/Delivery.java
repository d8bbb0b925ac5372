package dev.holdgate.mcp.internal;

import static java.util.Objects.requireNonNull;

import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.call.Action;
import dev.holdgate.internal.call.Call;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.mcp.internal.server.Connection;
import java.util.Map;

/** Any act but a tool's call. Its effect is to send the message, since a subscription may never be answered. */
record Delivery(Gateway gateway, Connection server, Pending pending) implements Action {
    @Override
    public Call outline() {
        return gateway.outline(pending.outgoing.method());
    }

    /** Only the pin says that this is the server which the policy names. */
    @Override
    public Call observe() throws Refusal {
        var _ = gateway.pin();
        return outline().taking(requireNonNull(pending.outgoing.args()));
    }

    @Override
    public void effect(Permit permit, Call approved) throws Refusal {
        pending.start();
        permit.proceed(approved.sizeBytes());
        send();
    }

    void send() {
        if (pending.id == null) {
            server.tell(pending.outgoing.message());
            pending.answer.cancel(false);
        } else {
            server.ask(pending.outgoing.message(), Map.of(), pending.answer, () -> {});
        }
        pending.passed.complete(true);
    }
}
